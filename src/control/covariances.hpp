#pragma once

#include "control/row_kernels.hpp"
#include "core/buffer.hpp"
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
  /// out = base + factor m s m', for a symmetric s; `turned` is m'. `out` may be `s` or `base`.
  void sandwich(double factor, In turned, In s, In base, Out out);
  void close_loop(In gain, Out turned) const;
  [[nodiscard]] double input_cost(In gain) const;
  /// Each leaves the sum in `sum_`, and returns whether it reached the horizon.
  bool sum_by_steps(double share);
  bool sum_by_halving();
  void square_loop();

  const LinearQuadratic& system_;
  Poll poll_;
  Vector mean_;
  // Square matrices of this many rows, padded with zeros, in one room.
  Index side_;
  Buffer<double> room_;
  Out sum_, noise_, tail_, turned_, other_, scratch_;
};

}  // namespace poise
