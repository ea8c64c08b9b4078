#include "poise/learners/counterfactual_regret.hpp"

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "geometry/simplices.hpp"

namespace poise {
namespace {

bool is_behaviours(const SetPtr& set, const Treeplex& treeplex) {
  const std::vector<PlacedSimplex> simplices = simplices_of(set);
  if (simplices.size() != treeplex.forks() + 1 || set->dim() != treeplex.dim()) return false;
  for (Index fork = 0; fork < treeplex.forks(); ++fork) {
    const auto& [range, total] = simplices[fork + 1];
    if (range.size != treeplex.actions(fork).size || total != 1) return false;
  }
  return true;
}

}  // namespace

CounterfactualRegret::CounterfactualRegret(TreeplexPtr over, std::shared_ptr<Learner> local)
    : treeplex_(std::move(over)), set_(treeplex_), local_(std::move(local)) {
  if (!treeplex_ || !local_) refuse("the treeplex or the local learner is null; give both");
  if (!is_behaviours(local_->set(), *treeplex_)) {
    refuse("the local learner's set is not the treeplex's behaviours; build it on those");
  }
  if (local_->needs() != Feedback::gradient) {
    refuse("the local learner needs more than gradients; try RegretMatching or MirrorDescent");
  }
  plan_.resize(set_->dim());
  losses_.resize(set_->dim());
  treeplex_->to_plan(local_->ask(), plan_);
}

double CounterfactualRegret::tell(In gradient) {
  // The local learner refuses what is not finite.
  if (gradient.size() != plan_.size()) check_vector(gradient, plan_.size(), "the gradient");
  copy(gradient, losses_);
  treeplex_->add_expected(local_->ask(), losses_);
  const double weight = local_->tell(losses_);
  treeplex_->to_plan(local_->ask(), plan_);
  return weight;
}

void CounterfactualRegret::visit(Fields& fields) {
  local_->visit(fields);
  treeplex_->to_plan(local_->ask(), plan_);
}

}  // namespace poise
