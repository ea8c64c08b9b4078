#pragma once

#include "poise/forecast/hindsight.hpp"

namespace poise {

/// Experts' errors, with each one's rounds together.
struct ErrorColumns {
  Vector values;
  Index rounds = 0;

  [[nodiscard]] Index experts() const { return values.size() / rounds; }
  [[nodiscard]] Range range_of(Index expert) const { return {expert * rounds, rounds}; }
  [[nodiscard]] In of(Index expert) const { return range_of(expert).of(In(values)); }
};

double mean_loss(const ForecastLoss& loss, In errors);

/// The weights on the simplex with the least mean loss. It stops once the lower bound is within a
/// relative 1e-8, or rounding prevents progress; the bound holds either way.
FixedMix best_mix(ErrorColumns errors, const ForecastLoss& loss);

}  // namespace poise
