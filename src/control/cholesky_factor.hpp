#pragma once

#include <functional>

#include "control/row_kernels.hpp"

namespace poise {

/// Called during long work. It throws `Interrupt` if the run must stop.
using Poll = std::function<void()>;

/// Solves symmetric systems that may be only semidefinite, as the normal equations of repeated or
/// unseen features are. An unknown whose column the earlier ones explain is set to 0.
class CholeskyFactor final {
 public:
  /// Starts a matrix of zeros, whose upper triangle the caller then writes.
  void reset(Index n);
  double& operator()(Index row, Index column) { return upper_[row * stride_ + column]; }

  /// Returns whether the matrix was positive definite. A pivot counts as 0 below `smallest` times
  /// its diagonal entry.
  bool factor(const Poll& poll = {}, double smallest = 1e-13);
  /// Replaces the right-hand side by the solution.
  void solve(Out values) const;

  /// Whether `solve` gives this unknown a value.
  [[nodiscard]] bool kept(Index i) const { return inverse_pivots_[i] > 0; }
  [[nodiscard]] Index size() const { return n_; }

 private:
  Index n_ = 0;
  Index stride_ = 0;
  Vector upper_;
  Vector inverse_pivots_;
};

}  // namespace poise
