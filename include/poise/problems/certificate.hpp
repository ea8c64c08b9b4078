#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "poise/core/types.hpp"

namespace poise {

/// What a certificate measured at a point x. Each is 0 exactly at an equilibrium.
enum class Measure : std::uint8_t {
  gap,        ///< f_x(x) - min_y f_x(y): what the best response to x gains
  gap_bound,  ///< max_y <F(x), x - y>, which is at least the gap; F(x) is the gradient of f_x at x
  residual,   ///< |x - project(x - F(x))|
  estimate,   ///< of the gap, from values alone: it proves nothing
  residual_bound,  ///< on the residual of a noisy F; it holds with a probability that the caller
                   ///< set
};

std::string_view name(Measure measure);

/// How close a point is proved to be to an equilibrium, computed on the caller's own data.
struct Certificate {
  Measure measure = Measure::gap;
  /// Includes an allowance for rounding. Infinite if the problem gave values that are not finite.
  double value = infinity;
  /// What a relative tolerance is multiplied by.
  double scale = 1;
  /// A value at or below this is mostly rounding, and more work will not lower it.
  double floor = 0;
  /// Bounds on the problem's optimal value, where it has one.
  std::optional<Interval> optimum = {};
  /// The evaluations of the operator that this took.
  Index calls = 1;
};

}  // namespace poise
