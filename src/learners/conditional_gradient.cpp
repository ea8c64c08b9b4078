#include "poise/learners/conditional_gradient.hpp"

#include "core/vectors.hpp"
#include "learners/start.hpp"

namespace poise {

ConditionalGradient::ConditionalGradient(SetPtr over, In x0, Step step)
    : set_(checked_set(std::move(over))),
      step_(std::move(step)),
      x_(first_decision(*set_, x0)),
      vertex_(x_) {
  if (set_->diameter() == infinity) {
    refuse("ConditionalGradient needs a bounded set; on this one use MirrorDescent");
  }
}

double ConditionalGradient::tell(In gradient) {
  check_vector(gradient, x_.size(), "the gradient");
  const Index n = rounds_ + 1;
  const double share =
      step_.tuning_free() ? 2 / static_cast<double>(n + 1) : std::min(step_(n), 1.0);
  set_->linear_min(gradient, vertex_);
  scale(1 - share, x_, x_);
  add_scaled(x_, share, vertex_, x_);
  rounds_ = n;
  return 1;
}

void ConditionalGradient::visit(Fields& fields) {
  fields("x", x_);
  fields("rounds", rounds_);
}

}  // namespace poise
