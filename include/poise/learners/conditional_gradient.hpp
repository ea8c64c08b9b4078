#pragma once

#include "poise/learners/learner.hpp"
#include "poise/learners/step.hpp"

namespace poise {

/// Frank and Wolfe's method: moves a share of the way to the point of the set that minimises the
/// linearised loss. It never projects, and needs a bounded set. The n-th share is 2 / (n + 1)
/// unless `step` says otherwise, and never above 1.
class ConditionalGradient final : public Learner {
 public:
  explicit ConditionalGradient(SetPtr over, In x0 = {}, Step step = {});

  [[nodiscard]] const SetPtr& set() const override { return set_; }
  [[nodiscard]] In ask() const override { return x_; }
  double tell(In gradient) override;
  void visit(Fields& fields) override;

  [[nodiscard]] const Step& step() const { return step_; }

 private:
  SetPtr set_;
  Step step_;
  Vector x_;
  Vector vertex_;
  Index rounds_ = 0;
};

}  // namespace poise
