#pragma once

#include <cmath>
#include <functional>

#include "poise/core/interrupt.hpp"
#include "poise/core/types.hpp"

namespace poise {

struct CholeskyKernels {
  /// row[j] -= sum_{k < i} upper[k][i] upper[k][j], from the four that hold j = i on, where `row`
  /// is upper[i]. `stride` is a multiple of 4.
  void (*eliminate)(double* upper, Index stride, Index i);

  static const CholeskyKernels baseline, avx2;
};

inline Index side_of(In square) {
  return static_cast<Index>(std::lround(std::sqrt(square.size())));
}

/// Solves symmetric systems that may be only semidefinite, as the normal equations of repeated or
/// unseen features are. An unknown whose column the earlier ones explain is set to 0.
class CholeskyFactor final {
 public:
  /// Starts a matrix of zeros, whose upper triangle the caller then writes.
  void reset(Index n);
  /// Starts from the upper triangle of a matrix of `n` rows.
  void assign(In matrix, Index n);
  double& operator()(Index row, Index column) { return upper_[row * stride_ + column]; }

  /// Returns whether the matrix was positive definite. A pivot counts as 0 below `smallest` times
  /// its diagonal entry. `poll` is called during long work.
  bool factor(const Poll& poll = {}, double smallest = 1e-13);
  /// Replaces the right-hand side by the solution.
  void solve(Out values) const;

  /// Whether `solve` gives this unknown a value.
  [[nodiscard]] bool kept(Index i) const { return inverse_pivots_[i] > 0; }

 private:
  Index n_ = 0;
  Index stride_ = 0;
  Vector upper_;
  Vector inverse_pivots_;
};

}  // namespace poise
