#include "poise/learners/experts.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/geometry/simplex.hpp"

namespace poise {

Experts::Experts(Index n, ExpertOptions options)
    : options_(std::move(options)),
      rule_(make_expert_rule(n, options_)),
      set_(std::make_shared<Simplex>(n)),
      weights_(set_->center()),
      values_(n),
      awake_weights_(n) {}

void Experts::call_roll(In awake) {
  fill(values_, 0);
  if (awake.empty()) return;
  check_vector(awake, values_.size(), "awake");
  for (Index i = 0; i < awake.size(); ++i) {
    if (awake[i] != 0 && awake[i] != 1) {
      refuse("awake is ", awake[i], " at index ", i, "; every entry must be true or false");
    }
    if (awake[i] == 0) values_[i] = std::nan("");
  }
  if (sum(awake) == 0) refuse("no expert is awake, so there is nothing to weigh; skip this round");
}

In Experts::ask(In awake) {
  call_roll(awake);
  rule_->mix(values_, awake_weights_);
  return awake_weights_;
}

double Experts::tell(In losses, In awake) {
  if (losses.size() != values_.size()) check_vector(losses, values_.size(), "the vector of losses");
  call_roll(awake);
  for (Index i = 0; i < losses.size(); ++i) {
    if (values_[i] == 0 && !(std::abs(losses[i]) <= largest_expert_value)) {
      refuse("the loss is ", losses[i], " at index ", i, "; it must be finite and at most ",
             largest_expert_value, " in size, unless `awake` says that the expert is asleep");
    }
    values_[i] += losses[i];
  }
  rule_->mix(values_, awake_weights_);
  rule_->learn(values_, [](double /*mixed*/) { return 1.0; });
  fill(values_, 0);
  rule_->mix(values_, weights_);
  return 1;
}

void Experts::visit(Fields& fields) {
  fields("weights", weights_);
  rule_->visit(fields, "");
}

}  // namespace poise
