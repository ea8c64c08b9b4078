#include "control/journal.hpp"

#include <cmath>
#include <utility>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/control/settle.hpp"
#include "poise/core/digest.hpp"

namespace poise {
namespace {

// As many bits of the digest as a double holds.
double key_of(In values) { return static_cast<double>(Digest().add_all(values).value() >> 11U); }

template <class... Numbers>
Vector as_doubles(Numbers... numbers) {
  return {static_cast<double>(numbers)...};
}

Vector question_of(const RolloutPlan& plan) {
  const Policy& policy = plan.policy;
  return as_doubles(key_of(policy.weights), policy.kind, policy.normalized, plan.expert_share,
                    plan.record, plan.seed >> 11U, plan.episodes.start, plan.episodes.size,
                    plan.horizon);
}

Vector packed(std::span<const EpisodeLog> logs) {
  Vector all;
  for (const EpisodeLog& log : logs) {
    const Vector head =
        as_doubles(log.reward, log.steps, log.expert_queries, log.examples, log.data.size());
    all.insert(all.end(), head.begin(), head.end());
    all.insert(all.end(), log.data.begin(), log.data.end());
  }
  return all;
}

std::vector<EpisodeLog> unpacked(In all) {
  const auto count = [&](Index k, double most) {
    if (all.size() <= k || !(all[k] >= 0 && all[k] <= most)) {
      refuse("the checkpoint is damaged; delete it to start again");
    }
    return static_cast<Index>(all[k]);
  };
  std::vector<EpisodeLog> logs;
  while (!all.empty()) {
    const Index size = count(4, static_cast<double>(all.size()) - 5);
    const In data = all.subspan(5, size);
    logs.push_back(
        {all[0], count(1, 0x1p40), count(2, 0x1p40), count(3, 0x1p40), {data.begin(), data.end()}});
    all = all.subspan(5 + size);
  }
  return logs;
}

// Whether the two are no further apart than rounding explains. Values that are not finite agree.
bool agree(In a, In b) {
  if (a.size() != b.size() || all_finite(a) != all_finite(b)) return false;
  return !all_finite(a) || std::sqrt(squared_distance(a, b)) <= 1e-12 * norm(a);
}

}  // namespace

Vector identity_of(const RolloutSource& source, const RolloutOptions& rollouts) {
  return as_doubles(source.actions.outputs(), source.features, rollouts.episodes, rollouts.horizon,
                    rollouts.seed);
}

Journal::Journal(StopRule& stop, In identity)
    : path_(std::exchange(stop.checkpoint, {})),
      file_(path_, stop.checkpoint_seconds, std::bind_front(&Journal::visit, this)),
      identity_(key_of(identity)) {
  file_.open();
  for (Index k = 0; k < keys_.size(); ++k) unused_.emplace(keys_[k], k);
}

Map Journal::kept(const Map& refit, Index size) {
  if (path_.empty()) return refit;
  if (!answers_.empty()) {
    require_same(last_question_.size() == size);
    Vector now(size);
    refit(last_question_, now);
    if (!agree(now, answers_.back())) {
      // Only noise excuses the difference, and then every certificate is an estimate. Discrete
      // noise can tie.
      Vector again = now;
      for (Index k = 1; k < Settle::most_ties && again == now; ++k) refit(last_question_, again);
      require_same(again != now);
    }
  }
  return [this, &refit](In x, Out image) {
    if (const std::optional<Vector> answer = recall(x)) {
      require_same(answer->size() == image.size());
      copy(*answer, image);
      return;
    }
    refit(x, image);
    record(x, {image.begin(), image.end()});
  };
}

RolloutSource Journal::kept(const RolloutSource& source) {
  if (path_.empty()) return source;
  const auto collect = [this, &source](RolloutPlan plan, const Poll& poll) {
    const Vector question = question_of(plan);
    const std::optional<Vector> answer = recall(question);
    std::vector<EpisodeLog> logs = answer ? unpacked(*answer) : source.collect(plan, poll);
    if (!answer) {
      record(question, packed(logs));
    } else if (!std::exchange(verified_, true)) {
      plan.episodes.size = 1;
      require_same(!logs.empty() &&
                   agree(packed(source.collect(plan, poll)), packed(std::span(logs).first(1))));
    }
    return logs;
  };
  return {source.actions, source.features, collect};
}

std::optional<Vector> Journal::recall(In question) {
  const auto [first, end] = unused_.equal_range(key_of(question));
  if (first == end) return std::nullopt;
  return answers_[unused_.extract(first).mapped()];
}

void Journal::record(In question, Vector answer) {
  keys_.push_back(key_of(question));
  answers_.push_back(std::move(answer));
  last_question_.assign(question.begin(), question.end());
  if (file_.due()) file_.save();
}

void Journal::visit(Fields& fields) {
  double identity = identity_;
  fields("journal", identity);
  if (identity != identity_) refuse(other_problem);
  fields.growing("keys", keys_);
  fields.require(all_finite(keys_));
  fields.growing("last_question", last_question_);
  answers_.resize(keys_.size());
  for (Index k = 0; k < keys_.size(); ++k) fields.growing(concat("answer.", k), answers_[k]);
}

void Journal::require_same(bool same) const {
  if (!same) refuse(path_, ": ", other_problem);
}

}  // namespace poise
