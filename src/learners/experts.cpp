#include "poise/learners/experts.hpp"

#include <cmath>
#include <tuple>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "learners/expert_kernels.hpp"
#include "poise/geometry/simplex.hpp"

namespace poise {
namespace {

void check_losses(In losses, Mask awake) {
  for (Index i = 0; i < losses.size(); ++i) {
    if ((awake.empty() || awake[i] != 0) && !(std::abs(losses[i]) <= largest_expert_value)) {
      refuse("the loss is ", losses[i], " at index ", i, "; it must be finite and at most ",
             largest_expert_value, " in size, unless `awake` says that the expert is asleep");
    }
  }
}

}  // namespace

Experts::Experts(Index n, ExpertOptions options)
    : options_(std::move(options)),
      rule_(make_expert_rule(n, options_)),
      set_(std::make_shared<Simplex>(n)),
      weights_(n),
      awake_weights_(n),
      everyone_(n),
      some_(n) {}

In Experts::ask() const {
  if (last_weighed_ != Roll::everyone) rule_->mix(everyone_, weights_);
  last_weighed_ = Roll::everyone;
  return weights_;
}

In Experts::ask(Mask awake) {
  if (awake.empty()) return ask();
  if (awake.size() != some_.size()) {
    refuse("awake has ", awake.size(), " entries; it must have ", some_.size());
  }
  if (std::all_of(awake.begin(), awake.end(), std::logical_not())) {
    refuse("no expert is awake, so there is nothing to weigh; skip this round");
  }
  const bool changed = !std::equal(awake.begin(), awake.end(), awake_.begin(), awake_.end());
  if (changed) {
    awake_.assign(awake.begin(), awake.end());
    kernels<ExpertKernels>().call_roll(awake.data(), some_);
  }
  if (changed || last_weighed_ != Roll::some) rule_->mix(some_, awake_weights_);
  last_weighed_ = Roll::some;
  return awake_weights_;
}

double Experts::tell(In losses, Mask awake) {
  if (losses.size() != some_.size()) check_vector(losses, some_.size(), "the vector of losses");
  const In weights = ask(awake);
  const double squares =
      awake.empty() ? dot(losses, losses) : kernels<ExpertKernels>().charge(losses, some_);
  if (!(squares < largest_expert_value * largest_expert_value)) {
    awake_.clear();  // a bad loss has spoilt `some_`
    check_losses(losses, awake);
  }
  const In values = awake.empty() ? losses : some_;
  rule_->remix(values, weights);
  rule_->learn(values, [](double /*mixed*/) { return 1.0; });
  last_weighed_ = Roll::nobody;
  return 1;
}

void Experts::visit(Fields& fields) {
  if (fields.loading()) {
    last_weighed_ = Roll::nobody;
  } else {
    std::ignore = ask();
  }
  fields("weights", weights_);
  rule_->visit(fields, "");
}

}  // namespace poise
