#pragma once

#include <optional>

#include "control/packed_vector.hpp"
#include "control/system_entries.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {

/// The covariance of a linear system's state, averaged over an episode.
class Covariances final {
 public:
  /// The system must outlive this.
  Covariances(const SystemEntries& system, Poll poll);

  /// Follows `gain`, or at each step with chance `share` the `other`. Returns the cost. If the
  /// state explodes, that is infinite, and `mean` covers the steps before it would overflow, which
  /// already show where it goes.
  double follow(In gain, In other = {}, double share = 0);
  [[nodiscard]] In mean() const { return mean_; }

  /// Multiplies a few `rows` by the mean that `gain` would give, without forming it. The system
  /// must be that of a `ControllerForm`, which has this `even_noise`.
  void multiply_by_mean(In gain, std::optional<double> even_noise, Out rows);

 private:
  // A closed loop or one of its powers, and its transpose.
  struct Loop {
    Out matrix;
    Out turned;
    Index band = unbanded;
  };

  [[nodiscard]] Block<const double> square(In matrix) const { return rows_of(matrix, side_); }
  void pad(In matrix, Out out) const;
  void close(In gain, Loop& loop) const;
  /// out = base + factor M s M', for a symmetric s. `out` may be `s` or `base`.
  void sandwich(double factor, const Loop& loop, In s, In base, Out out);
  void square_loop();
  /// Each leaves the sum in `sum_`, and returns whether it reached the horizon.
  bool sum_by_steps(In other, double share);
  bool sum_by_halving();
  [[nodiscard]] double input_cost(In gain) const;

  const SystemEntries& system_;
  Poll poll_;
  Vector mean_;
  // Square matrices of this many rows, padded with zeros, in one room.
  Index side_;
  PackedVector room_;
  Out sum_, noise_, tail_, scratch_;
  Loop loop_;
  PackedVector sweep_;
};

}  // namespace poise
