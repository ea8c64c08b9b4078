#include "poise/control/simulator.hpp"

#include <cmath>

#include "control/squared_error.hpp"
#include "core/check.hpp"
#include "core/random.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// The states of an episode at which every action is tried.
constexpr Index probes_per_episode = 8;

// `row` holds the features, then the targets.
void add_example(const Policy& policy, In row, EpisodeLog& log) {
  ++log.examples;
  if (policy.kind == PolicyKind::softmax) {
    log.data.insert(log.data.end(), row.begin(), row.end());
    return;
  }
  log.data.resize(SquaredError::moment_count(policy.features(), policy.actions.outputs()));
  SquaredError::add_example(row, policy.features(), 1, log.data);
}

// Replays each episode to a random step once for every action, and lets the expert finish it.
void probe_advantages(const RolloutPlan& plan, const EpisodeRunner& runner, Index probe,
                      std::span<EpisodeLog> logs) {
  const Index features = plan.policy.features();
  const Index actions = plan.policy.actions.count;
  std::vector<Vector> rows(logs.size(), Vector(features + actions));
  for (Index action = 0; action < actions; ++action) {
    std::vector<Episode> replays;
    for (Index e = 0; e < logs.size(); ++e) {
      const Index number = plan.episodes.start + e;
      const double where =
          (static_cast<double>(probe) + uniform(substream(~plan.seed, number), probe)) /
          probes_per_episode;
      const auto time = static_cast<Index>(where * static_cast<double>(logs[e].steps));
      replays.emplace_back(plan, number, Episode::Detour{time, action});
    }
    runner(replays);
    for (Index e = 0; e < logs.size(); ++e) {
      copy(replays[e].features(), rows[e]);
      rows[e][features + action] = replays[e].log().reward;
      logs[e].expert_queries += replays[e].log().expert_queries;
    }
  }
  for (Index e = 0; e < logs.size(); ++e) {
    const Out values = Out(rows[e]).subspan(features);
    const double most = survey(values).most;
    for (double& value : values) value -= most;
    add_example(plan.policy, rows[e], logs[e]);
  }
}

}  // namespace

Episode::Episode(const RolloutPlan& plan, Index number, std::optional<Detour> detour)
    : plan_(&plan),
      stream_(substream(plan.seed, number)),
      detour_(detour),
      row_(plan.policy.features() + plan.policy.actions.outputs()),
      expert_(plan.policy.actions.length()),
      action_(plan.policy.actions.outputs()) {}

void Episode::read_features(Situation& now) {
  const Out out = Out(row_).first(plan_->policy.features());
  now.features(out);
  if (!(dot(out, out) < 1e290)) {
    refuse("at step ", log_.steps, " of an episode the features are not finite, or too large to ",
           "square; bound them, or end the episode sooner with horizon");
  }
}

void Episode::read_expert(Situation& now) {
  now.expert(expert_);
  ++log_.expert_queries;
  const ActionSpace& space = plan_->policy.actions;
  if (space.is_discrete()) {
    const double action = expert_[0];
    if (!(action >= 0 && action < static_cast<double>(space.count) &&
          action == std::floor(action))) {
      refuse("the expert gave the action ", action, "; it must be a whole number from 0 to ",
             space.count - 1);
    }
    return;
  }
  for (Index i = 0; i < expert_.size(); ++i) {
    // Bounds are often stored in float32.
    const double slack = 1e-6 * std::abs(expert_[i]);
    if (!(slack < infinity && expert_[i] >= space.lower[i] - slack &&
          expert_[i] <= space.upper[i] + slack)) {
      refuse("the expert gave an action whose entry ", i, " is ", expert_[i],
             "; it must be finite and lie between ", space.lower[i], " and ", space.upper[i],
             ", so clip it");
    }
    expert_[i] = std::clamp(expert_[i], space.lower[i], space.upper[i]);
  }
}

void Episode::record_label() {
  const Policy& policy = plan_->policy;
  const Out targets = Out(row_).subspan(policy.features());
  if (policy.actions.is_discrete()) {
    fill(targets, policy.kind == PolicyKind::linear ? -1 : 0);
    targets[static_cast<Index>(expert_[0])] = 1;
  } else {
    copy(expert_, targets);
  }
  add_example(policy, row_, log_);
}

In Episode::act(Situation& now) {
  const Index time = log_.steps;
  if (detour_ && time > detour_->time) {
    read_expert(now);
    return expert_;
  }
  read_features(now);
  if (detour_ && time == detour_->time) {
    log_.reward = 0;
    action_[0] = static_cast<double>(detour_->action);
    return In(action_).first(1);
  }
  const bool expert_acts = uniform(stream_, 2 * time) < plan_->expert_share;
  if (expert_acts || plan_->record == EpisodeRecord::labels) read_expert(now);
  if (plan_->record == EpisodeRecord::labels) record_label();
  if (expert_acts) return expert_;
  return plan_->policy.act(features(), uniform(stream_, 2 * time + 1), action_);
}

bool Episode::earn(const EpisodeStep& step, Situation& next) {
  if (!std::isfinite(step.reward)) {
    refuse("at step ", log_.steps, " of an episode the reward is ", step.reward,
           "; it must be finite");
  }
  log_.reward += step.reward;
  const bool goes_on = ++log_.steps < plan_->horizon && !step.terminated && !step.truncated;
  if (plan_->record != EpisodeRecord::transitions) return goes_on;
  // A row is the features, the action and the reward. The last state's features follow unless
  // nothing can be earned from it.
  log_.data.insert(log_.data.end(), features().begin(), features().end());
  log_.data.insert(log_.data.end(), {action_[0], step.reward});
  ++log_.examples;
  if (!goes_on && !step.terminated) {
    read_features(next);
    log_.data.insert(log_.data.end(), features().begin(), features().end());
  }
  return goes_on;
}

EpisodeRunner runner_of(Simulator& simulator, Poll poll) {
  return [&simulator, poll = std::move(poll)](std::span<Episode> episodes) {
    for (Episode& episode : episodes) {
      simulator.reset(episode.seed());
      do {
        if (poll && episode.log().steps % 8 == 0) poll();
      } while (episode.earn(simulator.step(episode.act(simulator)), simulator));
    }
  };
}

std::vector<EpisodeLog> roll_out(const RolloutPlan& plan, const EpisodeRunner& runner) {
  std::vector<Episode> episodes;
  episodes.reserve(plan.episodes.size);
  for (Index e = 0; e < plan.episodes.size; ++e)
    episodes.emplace_back(plan, plan.episodes.start + e);
  runner(episodes);
  std::vector<EpisodeLog> logs;
  logs.reserve(episodes.size());
  for (Episode& episode : episodes) logs.push_back(std::move(episode.log()));
  if (plan.record == EpisodeRecord::advantages) {
    for (Index k = 0; k < probes_per_episode; ++k) probe_advantages(plan, runner, k, logs);
  }
  return logs;
}

RolloutSource rollouts_of(Simulator& simulator) {
  return {simulator.actions(), simulator.feature_count(),
          [&simulator](const RolloutPlan& plan, const Poll& poll) {
            return roll_out(plan, runner_of(simulator, poll));
          }};
}

}  // namespace poise
