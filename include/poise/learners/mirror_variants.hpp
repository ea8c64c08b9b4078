// The other forms of mirror descent in Putta's "Online Mirror Descent using Potentials". With a
// potential whose psi stays positive and a constant step, all of them play what `MirrorDescent`
// does.
#pragma once

#include "poise/learners/mirror_learners.hpp"

namespace poise {

/// Mirror descent in two steps: a move that ignores the set, then the projection in the divergence.
/// It finds its decision in one step, so it goes on when the point in between does not exist.
class TwoStepMirrorDescent final : public MirrorLearner {
 public:
  using MirrorLearner::MirrorLearner;

  /// Where the last move ended, at grad R = grad R(x) - step * gradient; before any, the first
  /// decision. Empty if there is no such point, as when a large negative loss takes a coordinate
  /// past the pole of a Tsallis or log-barrier psi. Losses that are not negative never do that.
  [[nodiscard]] std::optional<In> intermediate() const;

  [[nodiscard]] In ask() const override { return step_.point().x; }
  double tell(In gradient) override;
  void visit(Fields& fields) override;

 private:
  MirrorPoint between_ = step_.point();
  Vector theta_before_ = between_.theta;
  bool exists_ = true;
};

/// Plays the projection of a running sum of gradients, not of a step from its last decision.
class SummingLearner : public MirrorLearner {
 public:
  [[nodiscard]] In ask() const final { return step_.point().x; }
  double tell(In gradient) final;
  void visit(Fields& fields) final;

 protected:
  /// `reweighs`: whether each new step size also applies to the earlier gradients.
  SummingLearner(SetPtr over, MirrorOptions options, bool reweighs);

 private:
  bool reweighs_;
  Vector theta_ = step_.point().theta;
  Vector next_theta_ = theta_;
  double last_size_ = 0;
  Index rounds_ = 0;
};

/// Plays the projection of -sum eta_s g_s. Falling steps can give it linear regret, so with the
/// tuning-free step it is `FollowTheRegularizedLeader`.
class LazyMirrorDescent final : public SummingLearner {
 public:
  explicit LazyMirrorDescent(SetPtr over, const MirrorOptions& options = {})
      : SummingLearner(std::move(over), options, options.step.tuning_free()) {}
};

/// Plays the projection of -eta_t sum g_s. Its regret bound holds for every mirror and any steps
/// that do not rise, which makes it the form to use when steps fall.
class FollowTheRegularizedLeader final : public SummingLearner {
 public:
  explicit FollowTheRegularizedLeader(SetPtr over, MirrorOptions options = {})
      : SummingLearner(std::move(over), std::move(options), /*reweighs=*/true) {}
};

}  // namespace poise
