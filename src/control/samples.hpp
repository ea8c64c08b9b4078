// Means of samples, and their wording.
#pragma once

#include <string>

#include "poise/control/simulator.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {

/// The 97.5% point of Student's t.
double student_quantile(Index freedom);

/// Samples that differ by less than this share of their mean are alike.
inline constexpr double least_spread = 1e-9;

/// The mean return, with Student's interval. Episodes that are all alike do not show how much
/// another could differ, so their interval is the whole line.
Estimate mean_reward(std::span<const EpisodeLog> logs);

/// "3.21", "3.21 (3.02 to 3.4)", or "3.21 (no spread seen)".
std::string describe(const Estimate& estimate);

void check_rollouts(const RolloutSource& source, const RolloutOptions& rollouts);

/// The logs of the `batch`-th batch of episodes of a run.
std::vector<EpisodeLog> collect_batch(const RolloutSource& source, const RolloutOptions& rollouts,
                                      Index batch, RolloutPlan plan, const Poll& poll);

}  // namespace poise
