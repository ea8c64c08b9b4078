#pragma once

#include "core/product_kernels.hpp"
#include "poise/forecast/hindsight.hpp"

namespace poise {

/// Experts' errors, with a row for each round.
using Errors = Block<double>;

double mean_loss(const ForecastLoss& loss, In errors);

/// The weights on the simplex with the least mean loss. It stops once the lower bound is within a
/// relative 1e-8, or rounding prevents progress; the bound holds either way. It rescales the errors
/// in place.
FixedMix best_mix(Errors errors, const ForecastLoss& loss);

}  // namespace poise
