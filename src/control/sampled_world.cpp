#include <cmath>

#include "control/samples.hpp"
#include "control/softmax_error.hpp"
#include "control/squared_error.hpp"
#include "control/worlds.hpp"
#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

constexpr Index most_numbers = 1U << 27U;

class SampledWorld final : public ImitationWorld {
 public:
  SampledWorld(const RolloutSource& source, const RolloutOptions& rollouts, const Lesson& lesson)
      : source_(source), rollouts_(rollouts), lesson_(lesson), batch_(lesson.advantages ? 2 : 0) {
    const Index outputs = source.actions.outputs();
    const bool linear = lesson.policy == PolicyKind::linear;
    const Index kept =
        linear ? SquaredError::moment_count(source.features, outputs) : lesson.rounds + 2;
    if (kept > most_numbers / rollouts.episodes) {
      refuse(rollouts.episodes, " episodes a round would take over 1 GB; use fewer, or fewer ",
             linear ? "features" : "rounds");
    }
    if (linear) {
      auto squared =
          std::make_unique<SquaredError>(source.features, outputs, lesson.ridge, lesson.poll);
      squared_ = squared.get();
      objective_ = std::move(squared);
    } else {
      using enum SoftmaxError::Kind;
      auto softmax = std::make_unique<SoftmaxError>(
          source.features, outputs, lesson.advantages ? disadvantage : cross_entropy, lesson.ridge,
          kept * rollouts.episodes, lesson.poll);
      softmax_ = softmax.get();
      objective_ = std::move(softmax);
    }
    objective_->follow_examples();
    summary_.resize(objective_->summary().size());
  }

  Objective& objective() override { return *objective_; }
  [[nodiscard]] Index expert_queries() const override { return expert_queries_; }

  Estimate visit(In weights, double expert_share, Index round) override {
    logs_ = collect(weights, expert_share,
                    lesson_.advantages ? EpisodeRecord::advantages : EpisodeRecord::labels);
    first_group_ = round * logs_.size();
    for (Index e = 0; e < logs_.size(); ++e) {
      expert_queries_ += logs_[e].expert_queries;
      if (softmax_ != nullptr) softmax_->set_group(first_group_ + e, logs_[e].data);
    }
    select_all();
    return mean_reward(logs_);
  }

  Vector survey_features() override {
    if (loses_a_feature()) check_expert_states();
    return objective_->feature_sizes();
  }

  Estimate evaluate(In weights) override {
    return mean_reward(collect(weights, 0, EpisodeRecord::nothing));
  }

  std::optional<SamplingError> sampling_error(In x, In fitted, const WeightUnits& units) override {
    const Index count = logs_.size();
    if (count < 2) return SamplingError{};
    const Index half = count / 2;
    Vector first_fit(fitted.begin(), fitted.end());
    Vector second_fit = first_fit;
    select({0, half});
    objective_->minimize(first_fit);
    select({half, count - half});
    objective_->minimize(second_fit);

    Vector own(count);
    Vector held_out(count);
    for (Index e = 0; e < count; ++e) {
      lesson_.poll();
      select({e, 1});
      const double paid = objective_->value(x);
      own[e] = paid - objective_->value(fitted);
      held_out[e] = paid - objective_->value(e < half ? second_fit : first_fit);
    }
    select_all();
    units.multiply(first_fit);
    units.multiply(second_fit);
    return SamplingError{.gap = standard_error(own),
                         .refit = std::sqrt(squared_distance(first_fit, second_fit)) / 2,
                         .held_out = mean_by_steps(held_out),
                         .held_out_error = standard_error(held_out),
                         .freedom = count - 1};
  }

 private:
  bool loses_a_feature() {
    const Index n = source_.features;
    CholeskyFactor factor;
    factor.assign(objective_->products(), n);
    double largest = 0;
    for (Index j = 0; j < n; ++j) {
      largest = std::max(largest, factor(j, j));
      if (factor(j, j) == 0) factor(j, j) = 1;
    }
    return 10 * std::sqrt(least_pivot(lesson_.policy) * largest) >
               faintest_spread(lesson_.ridge.plain()) &&
           !factor.factor(lesson_.poll, least_pivot(lesson_.policy));
  }

  // Moments cannot tell a repeated feature from one with a large offset, so the expert's episodes
  // are played again for their states.
  void check_expert_states() {
    const Index n = source_.features;
    const Policy blank{source_.actions, PolicyKind::linear, Vector(n * source_.actions.outputs())};
    FeatureRows states(n);
    for (const EpisodeLog& log : collect_batch(
             source_, rollouts_, 0, {blank, 1, EpisodeRecord::transitions}, lesson_.poll)) {
      expert_queries_ += log.expert_queries;
      for (Index k = 0; k < log.examples; ++k) states.append(In(log.data).subspan(k * (n + 2)));
    }
    const Vector weights(states.rows(), 1 / static_cast<double>(states.rows()));
    check_offsets(states, weights, lesson_.ridge.plain(), lesson_.policy, lesson_.poll);
  }

  std::vector<EpisodeLog> collect(In weights, double expert_share, EpisodeRecord record) {
    const Policy policy{source_.actions, lesson_.policy, {weights.begin(), weights.end()}};
    return collect_batch(source_, rollouts_, batch_++, {policy, expert_share, record},
                         lesson_.poll);
  }

  [[nodiscard]] double steps_in(Range episodes) const {
    Index steps = 0;
    for (const EpisodeLog& log : episodes.of(std::span(logs_))) steps += log.steps;
    return static_cast<double>(steps);
  }

  // Makes the objective the mean over the steps of these episodes, and returns the weight of an
  // example in each.
  Vector select(Range episodes) {
    const double steps = steps_in(episodes);
    Vector weights;
    for (const EpisodeLog& log : episodes.of(std::span(logs_))) {
      weights.push_back(static_cast<double>(log.steps) / static_cast<double>(log.examples) / steps);
    }
    if (softmax_ != nullptr) {
      softmax_->weigh(first_group_ + episodes.start, weights);
      return weights;
    }
    fill(summary_, 0);
    for (Index k = 0; k < weights.size(); ++k) {
      add_scaled(summary_, weights[k], logs_[episodes.start + k].data, summary_);
    }
    squared_->weigh(summary_);
    return weights;
  }

  void select_all() {
    const Vector weights = select({0, logs_.size()});
    if (softmax_ != nullptr) {
      fill(summary_, 0);
      copy(weights, Out(summary_).subspan(first_group_));
    }
    objective_->restore(summary_);
  }

  [[nodiscard]] double mean_by_steps(In values) const {
    double total = 0;
    for (Index e = 0; e < values.size(); ++e) {
      total += static_cast<double>(logs_[e].steps) * values[e];
    }
    return total / steps_in({0, logs_.size()});
  }

  // Of `mean_by_steps`, by the jackknife. Episodes are independent, and their steps are not.
  [[nodiscard]] double standard_error(In values) const {
    const double mean = mean_by_steps(values);
    const double steps = steps_in({0, logs_.size()});
    double spread = 0;
    for (Index e = 0; e < values.size(); ++e) {
      const auto own = static_cast<double>(logs_[e].steps);
      spread = std::hypot(spread, own * (values[e] - mean) / (steps - own));
    }
    return spread * std::sqrt(1 - 1 / static_cast<double>(values.size()));
  }

  const RolloutSource& source_;
  const RolloutOptions& rollouts_;
  Lesson lesson_;
  Index batch_;
  std::unique_ptr<Objective> objective_;
  // One of the two is the objective.
  SquaredError* squared_ = nullptr;
  SoftmaxError* softmax_ = nullptr;
  std::vector<EpisodeLog> logs_;
  Index first_group_ = 0;
  Index expert_queries_ = 0;
  Vector summary_;
};

}  // namespace

std::unique_ptr<ImitationWorld> sampled_world(const RolloutSource& source,
                                              const RolloutOptions& rollouts,
                                              const Lesson& lesson) {
  return std::make_unique<SampledWorld>(source, rollouts, lesson);
}

}  // namespace poise
