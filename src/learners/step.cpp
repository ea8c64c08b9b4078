#include "poise/learners/step.hpp"

#include <cmath>

#include "core/check.hpp"

namespace poise {

Step::Step(Kind kind, double size) : kind_(kind), size_(size) { check_positive(size, "step"); }

Step Step::custom(std::function<double(Index)> schedule) {
  if (!schedule) refuse("the step's function is empty; give it one");
  Step step;
  step.kind_ = Kind::custom;
  step.schedule_ = std::move(schedule);
  return step;
}

double Step::operator()(Index n) const {
  if (kind_ == Kind::inverse_sqrt) return size_ / std::sqrt(static_cast<double>(n));
  if (kind_ == Kind::inverse) return size_ / static_cast<double>(n);
  if (kind_ != Kind::custom) return size_;
  const double size = schedule_(n);
  check_positive(size, "the step from your function");
  return size;
}

}  // namespace poise
