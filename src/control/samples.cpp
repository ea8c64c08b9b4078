#include "control/samples.hpp"

#include <cmath>

#include "control/squared_error.hpp"
#include "core/check.hpp"
#include "core/random.hpp"

namespace poise {
namespace {

// Whether the log's data have the shape that the plan asked for.
bool fits(const EpisodeLog& log, const RolloutPlan& plan) {
  const Index n = plan.policy.features();
  const Index outputs = plan.policy.actions.outputs();
  const Index size = log.data.size();
  if (plan.record == EpisodeRecord::nothing) return true;
  if (plan.record != EpisodeRecord::transitions) {
    const bool moments = plan.policy.kind == PolicyKind::linear;
    return size ==
           (moments ? SquaredError::moment_count(n, outputs) : log.examples * (n + outputs));
  }
  for (Index k = n; k < size; k += n + 2) {
    if (!(log.data[k] >= 0 && log.data[k] < static_cast<double>(outputs))) return false;
  }
  return size >= n + 2 && (size % (n + 2) == 0 || size % (n + 2) == n);
}

}  // namespace

double student_quantile(Index freedom) {
  if (freedom <= 2) return freedom <= 1 ? 12.707 : 4.303;
  // The expansion of Cornish and Fisher, which from here on is good to three digits.
  const double t = 1 / static_cast<double>(freedom);
  return 1.96 + t * (2.3723 + t * (2.8225 + t * (2.5558 + t * 1.9)));
}

Estimate mean_reward(std::span<const EpisodeLog> logs) {
  const auto count = static_cast<double>(logs.size());
  double mean = 0;
  for (const EpisodeLog& log : logs) mean += log.reward;
  mean /= count;
  double spread = 0;
  for (const EpisodeLog& log : logs) spread = std::hypot(spread, log.reward - mean);
  if (spread <= least_spread * std::abs(mean) || logs.size() < 2) {
    return {mean, Interval{-infinity, infinity}};
  }
  const double half = student_quantile(logs.size() - 1) * spread / std::sqrt(count * (count - 1));
  return {mean, Interval{mean - half, mean + half}};
}

std::string describe(const Estimate& estimate) {
  const std::optional<Interval>& range = estimate.interval;
  if (!range) return to_text(estimate.value, 5);
  if (range->lower == -infinity) return to_text(estimate.value, 4) + " (no spread seen)";
  if (range->lower == range->upper) return to_text(estimate.value, 4);
  return concat(to_text(estimate.value, 4), " (", to_text(range->lower, 3), " to ",
                to_text(range->upper, 3), ")");
}

void check_rollouts(const RolloutSource& source, const RolloutOptions& rollouts) {
  if (!source.collect || source.actions.outputs() == 0 || source.features == 0) {
    refuse("the simulator needs at least one action and one feature");
  }
  if (rollouts.episodes == 0 || rollouts.episodes > 1'000'000) {
    refuse("episodes is ", rollouts.episodes, "; it must lie between 1 and a million");
  }
  if (rollouts.horizon == 0) refuse("horizon is 0; an episode needs at least one step");
}

std::vector<EpisodeLog> collect_batch(const RolloutSource& source, const RolloutOptions& rollouts,
                                      Index batch, RolloutPlan plan, const Poll& poll) {
  plan.seed = substream(substream(rollouts.seed, 0), batch);
  plan.episodes = {0, rollouts.episodes};
  plan.horizon = rollouts.horizon;
  std::vector<EpisodeLog> logs = source.collect(plan, poll);
  if (logs.size() != rollouts.episodes) {
    refuse("the source gave ", logs.size(), " episodes; it must give the ", rollouts.episodes,
           " of its plan");
  }
  for (const EpisodeLog& log : logs) {
    if (!fits(log, plan))
      refuse("an episode's record does not fit its plan; make it with roll_out");
  }
  return logs;
}

}  // namespace poise
