#pragma once

#include <cstdint>
#include <vector>

#include "poise/core/types.hpp"

namespace poise {

/// L D L' for a sparse symmetric matrix whose pivots have known signs, in the given order and with
/// no pivoting. Only the diagonal may change between factorisations.
///
/// The work comes in short pieces, so that a solve can be interrupted, and its cost is known before
/// any arithmetic is done.
class SparseLdl final {
 public:
  /// Column j has `values[p]` in the row `rows[p]` > j, for p in [starts[j], starts[j + 1]).
  struct Lower {
    std::vector<Index> starts;
    std::vector<std::uint32_t> rows;
    Vector values;
  };

  explicit SparseLdl(Lower lower);

  [[nodiscard]] Index size() const { return pivots_.size(); }

  /// Finds the pattern of some more columns of L. Returns whether all are known.
  bool analyse();
  /// The entries of L so far, and the multiplications that they take to compute.
  [[nodiscard]] Index entries() const { return starts_.back(); }
  [[nodiscard]] double multiplications() const { return multiplications_; }

  /// Computes some more columns. Returns whether all are done; the next call then starts afresh.
  /// Each pivot gets the sign of its entry of `diagonal`, also where that is 0.0 or -0.0.
  bool factor(In diagonal);

  /// Overwrites a right-hand side with the solution.
  void solve(Out x) const;

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  [[nodiscard]] std::span<const std::uint32_t> pattern(Index j) const {
    return std::span(rows_).subspan(starts_[j], starts_[j + 1] - starts_[j]);
  }
  /// Puts column k on the list of row j.
  void enlist(std::uint32_t k, std::uint32_t j);
  Index factor_column(std::uint32_t j, double diagonal);

  Lower lower_;
  std::vector<Index> starts_{0};
  std::vector<std::uint32_t> rows_;
  Vector values_;
  Vector pivots_;
  double multiplications_ = 0;

  // Each finished column waits on the list of the next row in which it has an entry.
  std::vector<std::uint32_t> first_;
  std::vector<std::uint32_t> next_;
  std::vector<Index> reached_;  // that entry's place
  Vector column_;
  std::uint32_t factored_ = 0;
};

}  // namespace poise
