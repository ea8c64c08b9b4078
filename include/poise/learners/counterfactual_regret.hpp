#pragma once

#include <memory>

#include "poise/geometry/treeplex.hpp"
#include "poise/learners/learner.hpp"

namespace poise {

/// Counterfactual regret minimisation (Zinkevich et al., 2007): learns on a treeplex through any
/// learner on its behaviours, which is told the counterfactual losses. The regret is at most the
/// sum of the positive regrets at the forks.
class CounterfactualRegret final : public Learner {
 public:
  /// `local` learns from gradients on `over->behaviours()`. From now on only this may tell it.
  CounterfactualRegret(TreeplexPtr over, std::shared_ptr<Learner> local);

  [[nodiscard]] const std::shared_ptr<Learner>& local() const { return local_; }

  [[nodiscard]] const SetPtr& set() const override { return set_; }
  [[nodiscard]] In ask() const override { return plan_; }
  double tell(In gradient) override;
  void visit(Fields& fields) override;

 private:
  TreeplexPtr treeplex_;
  SetPtr set_;
  std::shared_ptr<Learner> local_;
  Vector plan_;
  Vector losses_;
};

}  // namespace poise
