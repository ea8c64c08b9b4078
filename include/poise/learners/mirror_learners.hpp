#pragma once

#include <memory>
#include <string_view>

#include "poise/learners/learner.hpp"
#include "poise/learners/mirror_step.hpp"

namespace poise {

/// A learner made of mirror steps.
class MirrorLearner : public Learner {
 public:
  explicit MirrorLearner(SetPtr over, MirrorOptions options = {})
      : step_(std::move(over), std::move(options)) {}

  [[nodiscard]] const SetPtr& set() const final { return step_.set(); }
  [[nodiscard]] const MirrorOptions& options() const { return step_.options(); }
  [[nodiscard]] const MirrorStep& mirror_step() const { return step_; }

 protected:
  MirrorStep step_;
};

/// Steps against each gradient. Its regret grows as the square root of the rounds, whatever the
/// losses do.
class MirrorDescent final : public MirrorLearner {
 public:
  using MirrorLearner::MirrorLearner;

  [[nodiscard]] In ask() const override { return step_.point().x; }
  double tell(In gradient) override;
  void visit(Fields& fields) override { step_.visit(fields); }
};

/// Plays one step ahead of mirror descent, as if the last gradient will come again. As safe as
/// mirror descent on a stream; its regret stays bounded when the gradient is a Lipschitz function
/// of the decision. Round n asks a schedule for steps n and n + 1.
class Optimistic final : public MirrorLearner {
 public:
  using MirrorLearner::MirrorLearner;

  [[nodiscard]] In ask() const override { return played_.x; }
  double tell(In gradient) override;
  void visit(Fields& fields) override;

 private:
  MirrorPoint played_ = step_.point();
  MirrorPoint spare_ = played_;
};

/// Takes two rounds for a step: one probes the gradient at its point, and has weight 0; the next
/// plays where that gradient leads. It suits a problem that does not change between the two.
class MirrorProx final : public MirrorLearner {
 public:
  using MirrorLearner::MirrorLearner;

  [[nodiscard]] In ask() const override { return probing() ? step_.point().x : played_.x; }
  double tell(In gradient) override;
  void visit(Fields& fields) override;

 private:
  [[nodiscard]] bool probing() const { return rounds_ % 2 == 0; }

  MirrorPoint played_ = step_.point();
  Index rounds_ = 0;
};

}  // namespace poise
