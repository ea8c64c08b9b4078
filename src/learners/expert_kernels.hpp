// Passes over the values of experts, in which NaN marks one that is asleep.
#pragma once

#include <cstdint>

#include "poise/core/types.hpp"

namespace poise {

/// A weighted mean of the awake experts' values, and their range.
struct Mixture {
  double value = 0;
  double least = 0;
  double most = 0;

  /// The greatest distance from the mean to a value; 0 if rounding could explain it. A rule with
  /// no unit would take such noise for a lesson.
  [[nodiscard, gnu::always_inline]] double spread() const {
    const double far = most - value > value - least ? most - value : value - least;
    return far > 16 * epsilon * (value < 0 ? -value : value) ? far : 0;
  }
};

struct ExpertKernels {
  /// Writes to `roll` NaN where `awake` is 0, and 0 elsewhere.
  void (*call_roll)(const std::uint8_t* awake, Out roll);
  /// Gives those awake their `losses` as values, and returns the sum of their squares.
  double (*charge)(In losses, Out values);
  /// Scales `weights`, which are 0 for those asleep, to sum to 1. If all are 0, it weighs the awake
  /// experts equally.
  Mixture (*mix)(In values, Out weights);
  /// `mix`, for weights that sum to 1 already.
  Mixture (*remix)(In values, In weights);
  /// `mix`, with weights in proportion to max(0, regret) / (squares + 1).
  Mixture (*poly_mix)(In values, In regrets, In squares, Out weights);
  /// With r = slope * (mixed - value), or 0 if asleep: regrets = kept * regrets + r, and
  /// squares = kept^2 * squares + r^2.
  void (*poly_learn)(In values, double mixed, double slope, double kept, Out regrets, Out squares);
  /// The greatest absolute value among those awake.
  double (*largest_size)(In values);

  static const ExpertKernels baseline, avx2;
};

}  // namespace poise
