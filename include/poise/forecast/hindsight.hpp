#pragma once

#include "poise/forecast/forecast_loss.hpp"

namespace poise {

/// Fixed weights, their mean loss, and a bound below which no fixed weights' loss can lie.
struct FixedMix {
  Vector weights;
  double loss = 0;
  double lower_bound = 0;
};

/// The mean losses of the forecasters that learn nothing, over the rounds that `Score` counts.
/// So that all of them cover the same rounds, an expert that is asleep is given the mean of those
/// awake. One that never wakes is left out.
struct Hindsight {
  double uniform_loss = 0;
  Index best_expert = 0;
  double best_expert_loss = 0;
  /// Empty with more than `most_mixed_experts`, since its cost grows as their cube.
  std::optional<FixedMix> best_mix;
};

inline constexpr Index most_mixed_experts = 1000;

/// Empty if no round has both a target and a forecast.
std::optional<Hindsight> hindsight(const ForecastTable& table, const ForecastLoss& loss);

}  // namespace poise
