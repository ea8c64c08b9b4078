#pragma once

#include "poise/vi/solve_vi.hpp"

namespace poise {

/// Solves a problem whose F is noisy, to a bound on the true natural residual that holds with the
/// noise's confidence. Each certificate averages fresh samples at its point and adds what their
/// mean may be off by, so it owes nothing to the method, nor to monotonicity.
Result solve_noisy(const OperatorProblem& problem, In x0, const OperatorNoise& noise,
                   const Options& options);

/// Saves whether a solve is noisy, and refuses to load one of the other kind.
void check_noise_alike(Fields& fields, bool noisy);

}  // namespace poise
