#pragma once

#include <functional>

#include "poise/core/matrix.hpp"
#include "poise/problems/problem.hpp"

namespace poise {

/// The terms of f_x(y) = y' H y / 2 + y' (B x + c + d_n). The matrices may be dense or sparse.
struct QuadraticTerms {
  /// H, symmetric and positive semidefinite.
  Matrix hessian;
  /// B: how the decision changes the loss.
  Matrix coupling;
  /// c; empty is 0.
  Vector linear = {};
  /// Writes d_n, for a problem that drifts with the round n.
  std::function<void(Index round, Out shift)> drift = {};
};

/// A quadratic problem. Its constants are eigenvalues: alpha and gamma are the extreme ones of H,
/// beta is the norm of B, and mu is the least of H + (B + B') / 2. Those of B, which playing does
/// not need, are computed when first asked for. A round allocates nothing, and any number of past
/// losses takes the room of one.
class Quadratic final : public Problem {
 public:
  /// `threads` is for the products with large matrices; 0 means all processors.
  Quadratic(SetPtr over, QuadraticTerms terms, In equilibrium = {}, int threads = 0);

  [[nodiscard]] const SetPtr& set() const override { return over_; }
  [[nodiscard]] Traits traits() const override { return traits_; }
  [[nodiscard]] Constants constants() const override;
  [[nodiscard]] std::unique_ptr<Loss> make_loss() const override;

 private:
  SetPtr over_;
  QuadraticTerms terms_;
  int threads_;
  Traits traits_;
  struct Found;
  std::shared_ptr<Found> found_;
};

/// The drift whose d_n is the n-th row of `rows`. It refuses a round past the last.
std::function<void(Index round, Out shift)> drift_by_rows(const Matrix& rows);

/// `factor` times the identity, stored sparsely.
Matrix scaled_identity(Index n, double factor = 1);

}  // namespace poise
