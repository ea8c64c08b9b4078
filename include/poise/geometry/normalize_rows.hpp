#pragma once

#include <optional>

#include "poise/geometry/potential.hpp"

namespace poise {

/// `Potential::normalize` on each run of `n` entries, with their lambdas if `lambdas` is not empty.
/// A large batch runs on all processors, unless the potential is your own.
void normalize_rows(const Potential& potential, In theta, Index n, Out x, Out lambdas = {},
                    std::optional<double> guess = {});

}  // namespace poise
