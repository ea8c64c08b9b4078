#pragma once

#include "control/cholesky_factor.hpp"
#include "poise/control/linear_quadratic.hpp"

namespace poise {

/// The entries, row by row. Refuses a matrix of another shape, or one that is not finite.
Vector dense_entries(const Matrix& matrix, Shape shape, const char* name);

/// out += factor a b, or factor a' b, for row-major matrices; `out` has `columns`.
void add_product(double factor, In a, In b, Index columns, Out out, bool transpose_a = false);
Vector transpose_of(In matrix, Index columns);

/// The covariance of a linear system's state, averaged over an episode.
class Covariances final {
 public:
  /// The system must outlive this.
  explicit Covariances(const LinearQuadratic& system, Poll poll = {});

  /// Follows `gain`, or at each step with chance `share` the `other`. Returns the cost. If the
  /// state explodes, that is infinite, and `mean` covers the steps before it would overflow, which
  /// already show where it goes.
  double follow(In gain, In other = {}, double share = 0);
  [[nodiscard]] In mean() const { return mean_; }

 private:
  /// out += factor m s m', for a symmetric s; `turned` is m'.
  void add_sandwich(double factor, In turned, In s, Out out);
  [[nodiscard]] Vector closed_loop_turned(In gain) const;
  [[nodiscard]] double input_cost(In gain) const;
  /// Each returns whether it reached the horizon.
  bool sum_by_steps(In turned, In other, double share);
  bool sum_by_doubling(In turned);

  const LinearQuadratic& system_;
  Poll poll_;
  Vector mean_;
  Vector scratch_;
};

}  // namespace poise
