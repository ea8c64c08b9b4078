#pragma once

#include "poise/control/refit.hpp"

namespace poise {

/// The slope of the residual T(x) - x, along some directions.
struct MeasuredSlope {
  /// Orthonormal directions, how the residual changes along each, and how wrong that may be.
  std::vector<Vector> directions;
  std::vector<Vector> images;
  Vector errors;
  /// In Arnoldi's method, each direction is what is left of the last image outside the earlier
  /// ones. This is the logarithm of the product of those lengths, the last image's included. It is
  /// infinite if the directions were chosen otherwise.
  double log_leftovers = infinity;
};

/// The verdict, which is `unknown` unless the errors and the other directions could not change it.
Stability judge(const MeasuredSlope& slope);

}  // namespace poise
