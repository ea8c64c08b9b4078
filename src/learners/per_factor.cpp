#include "poise/learners/per_factor.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/check.hpp"
#include "poise/geometry/product.hpp"

namespace poise {

PerFactor::PerFactor(std::vector<std::shared_ptr<Learner>> learners)
    : learners_(std::move(learners)) {
  if (learners_.empty()) refuse("PerFactor has no learners; give it at least one");
  std::vector<SetPtr> sets;
  std::unordered_set<const Learner*> seen;
  for (const auto& learner : learners_) {
    if (!learner || learner->needs() != Feedback::gradient || !seen.insert(learner.get()).second) {
      refuse("PerFactor's learner ", sets.size(),
             " is null, repeated or needs more than gradients; give each factor one of its own, "
             "such as MirrorDescent");
    }
    sets.push_back(learner->set());
  }
  set_ = std::make_shared<Product>(sets);
  x_.resize(set_->dim());
  gather();
}

void PerFactor::gather() {
  auto end = x_.begin();
  for (const auto& learner : learners_) end = std::ranges::copy(learner->ask(), end).out;
}

double PerFactor::tell(In gradient) {
  check_vector(gradient, x_.size(), "the gradient");
  double weight = 0;
  Range part;
  for (const auto& learner : learners_) {
    part = {part.start + part.size, learner->ask().size()};
    const double given = learner->tell(part.of(gradient));
    if (part.start == 0) weight = given;
  }
  gather();
  return weight;
}

void PerFactor::visit(Fields& fields) {
  for (Index k = 0; k < learners_.size(); ++k) fields.part(std::to_string(k), *learners_[k]);
  gather();
}

}  // namespace poise
