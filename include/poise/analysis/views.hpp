#pragma once

#include "poise/problems/checked_loss.hpp"

namespace poise {

/// How far a point is from solving a problem, in each of the senses of Cheng et al., Appendix C.
struct Residuals {
  /// The gap, max_y -Phi(x, y): the primal residual of the equilibrium problem.
  Measured gap;
  /// max_y <F(x), x - y>, which is at least the gap; infinite if it has no maximum.
  double variational = 0;
  /// |x - T(x)|.
  double fixed_point = 0;
  /// The dual residuals max_u Phi(u, x) and max_u <F(u), x - u>. These are not concave problems.
  /// The lower ends are the best that a local search attained; the upper ends follow from
  /// monotonicity, and are infinite without it.
  Interval dual;
  Interval dual_variational;
};

/// A bifunction seen as each of the problems that have its solutions (Cheng et al., Theorem 1). The
/// problem must outlive this. `round` matters only if it drifts.
class Views final {
 public:
  explicit Views(const Problem& problem, Index round = 1);

  /// The loss f_x, valid until the next call.
  CheckedLoss& loss(In x);

  /// A variational inequality: F(x), the gradient of f_x at x.
  Vector operator_at(In x);
  /// An equilibrium problem: Phi(x, y) = f_x(y) - f_x(x).
  double phi(In x, In y);
  /// A fixed-point problem: T(x), the best response to f_x.
  Vector fixed_point_map(In x);

  Measured gap(In x);
  Residuals residuals(In x);
  /// The lower ends of `Residuals::dual` and `Residuals::dual_variational`.
  double dual_found(In x);
  double dual_variational_found(In x);

 private:
  const Problem& problem_;
  SetPtr set_;
  Index round_;
  CheckedLoss loss_;
  Vector x_;
};

}  // namespace poise
