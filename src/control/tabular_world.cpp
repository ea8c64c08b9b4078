#include "control/occupancy.hpp"
#include "control/outcomes.hpp"
#include "control/score_table.hpp"
#include "control/softmax_error.hpp"
#include "control/squared_error.hpp"
#include "control/worlds.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// What each action loses against the best, if the expert plays the rest of a whole episode.
Vector advantages_of(const TabularMDP& mdp, In expert, const Poll& poll) {
  const Index actions = mdp.actions();
  Vector values(mdp.states());
  Vector q(expert.size());
  for (Index step = 0; step < mdp.horizon(); ++step) {
    poll();
    back_up(mdp.transitions(), mdp.rewards(), 1, values, q);
    for (Index s = 0; s < mdp.states(); ++s) {
      values[s] = dot(expert.subspan(s * actions, actions), In(q).subspan(s * actions, actions));
    }
  }
  for (Index s = 0; s < mdp.states(); ++s) {
    const Out row = Out(q).subspan(s * actions, actions);
    const double most = survey(row).most;
    for (double& value : row) value -= most;
  }
  return q;
}

class TabularWorld final : public ImitationWorld {
 public:
  TabularWorld(const TabularMDP& mdp, In expert, const Matrix& features, const Lesson& lesson)
      : expert_(expert),
        actions_(mdp.actions()),
        kind_(lesson.policy),
        ridge_(lesson.ridge.plain()),
        poll_(lesson.poll),
        features_(features, mdp.states()),
        scores_(features_, actions_),
        occupancy_(mdp, poll_),
        policy_(expert.size()),
        distribution_(mdp.states()) {
    check_policy(expert, mdp.states(), actions_, "the expert");
    targets_ = lesson.advantages ? advantages_of(mdp, expert, poll_)
                                 : Vector(expert.begin(), expert.end());
    if (kind_ == PolicyKind::softmax) {
      using enum SoftmaxError::Kind;
      auto softmax = std::make_unique<SoftmaxError>(
          features_.columns(), actions_, lesson.advantages ? disadvantage : cross_entropy,
          lesson.ridge, mdp.states(), poll_);
      // The loss's formula needs targets that sum to 1 to the last digit.
      for (Index s = 0; !lesson.advantages && s < mdp.states(); ++s) {
        const Out row = Out(targets_).subspan(s * actions_, actions_);
        scale(1 / sum(row), row, row);
      }
      softmax->assign(features_, targets_);
      objective_ = std::move(softmax);
    } else {
      for (double& target : targets_) target = lesson.advantages ? target : 2 * target - 1;
      objective_ =
          std::make_unique<SquaredError>(features_.columns(), actions_, lesson.ridge, poll_);
    }
    if (!lesson.ridge.standardised) return;
    // Every state counts alike in the ridge, which then is the same for all policies.
    fill(distribution_, 1 / static_cast<double>(mdp.states()));
    weigh_by_distribution();
    objective_->standardise(poll_);
  }

  Objective& objective() override { return *objective_; }

  Vector survey_features() override {
    // The expert may visit too few states to show what the policies that follow will meet.
    const Vector everywhere(distribution_.size(), 1);
    for (const In weights : {In(distribution_), In(everywhere)}) {
      check_offsets(features_, weights, ridge_, kind_, poll_);
    }
    return feature_sizes(features_, ridge_);
  }

  [[nodiscard]] bool has_far_features() const override { return has_far_feature(features_); }

  Estimate visit(In weights, double expert_share, Index /*round*/) override {
    scores_.probabilities(weights, kind_, 1, policy_);
    if (expert_share > 0) {
      scale(1 - expert_share, policy_, policy_);
      add_scaled(policy_, expert_share, expert_, policy_);
    }
    const double reward = occupancy_.follow(policy_, distribution_);
    weigh_by_distribution();
    return {reward};
  }

 private:
  void weigh_by_distribution() {
    objective_->restore(kind_ == PolicyKind::softmax ? distribution_ : moments());
  }

  const Vector& moments() {
    const Index columns = features_.columns();
    moments_.assign(SquaredError::moment_count(columns, actions_), 0);
    Vector row(columns + actions_);
    for (Index s = 0; s < distribution_.size(); ++s) {
      if (distribution_[s] == 0) continue;
      if (s % 16 == 15 && columns > 32) poll_();
      features_.read(s, row);
      copy(In(targets_).subspan(s * actions_, actions_), Out(row).subspan(columns));
      SquaredError::add_example(row, columns, distribution_[s], moments_);
    }
    return moments_;
  }

  In expert_;
  Index actions_;
  PolicyKind kind_;
  double ridge_;
  Poll poll_;
  FeatureRows features_;
  ScoreTable scores_;
  Occupancy occupancy_;
  Vector targets_;
  std::unique_ptr<Objective> objective_;
  Vector policy_;
  Vector distribution_;
  Vector moments_;
};

}  // namespace

std::unique_ptr<ImitationWorld> tabular_world(const TabularMDP& mdp, In expert,
                                              const Matrix& features, const Lesson& lesson) {
  return std::make_unique<TabularWorld>(mdp, expert, features, lesson);
}

}  // namespace poise
