#include "poise/learners/tracker.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "learners/expert_rules.hpp"
#include "learners/start.hpp"

namespace poise {
namespace {

constexpr Index first_members = 5;
constexpr double least_multiple = 1. / 16;
// Enough for 2^53 rounds. The rule takes those that have not joined for experts asleep.
constexpr Index most_members = 32;

}  // namespace

Tracker::Tracker(SetPtr over, Vector x0)
    : set_(std::move(over)),
      rule_(make_ml_poly(most_members)),
      x_(std::move(x0)),
      losses_(most_members),
      weights_(most_members) {
  if (!set_ || set_->diameter() == infinity) {
    refuse("Tracker needs a bounded set; give one that surely holds the best decisions");
  }
  x_ = first_decision(*set_, x_);
  for (Index k = 0; k < first_members; ++k) points_.insert(points_.end(), x_.begin(), x_.end());
  scratch_.resize(x_.size());
}

Index Tracker::members() const {
  return first_members + (static_cast<Index>(std::bit_width(rounds_ | 1U)) - 1) / 2;
}

Out Tracker::point_of(Index member) {
  return Range{member * x_.size(), x_.size()}.of(Out(points_));
}

double Tracker::tell(In gradient) {
  check_vector(gradient, x_.size(), "the gradient");
  const double size = norm(gradient);
  if (size > largest_expert_value || size * set_->diameter() > 1e280) {
    refuse("the gradient has the norm ", size, ", which may overflow; use a larger unit of loss");
  }
  gradient_norm_ = std::hypot(gradient_norm_, size);

  const Index moving = members();
  fill(losses_, std::nan(""));
  for (Index k = 0; k < moving; ++k) losses_[k] = dot(gradient, point_of(k));
  rule_->mix(losses_, weights_);
  rule_->learn(losses_, [](double /*mixed*/) { return 1.0; });

  double step = least_multiple * set_->diameter() / (std::numbers::sqrt2 * gradient_norm_);
  for (Index k = 0; k < moving && std::isfinite(step); ++k) {
    add_scaled(point_of(k), -step, gradient, scratch_);
    set_->project(scratch_, point_of(k));
    step *= 2;
  }
  ++rounds_;
  if (members() > moving) {
    points_.resize(members() * x_.size());
    copy(point_of(moving - 1), point_of(moving));
    losses_[moving] = 0;
  }

  rule_->mix(losses_, weights_);
  fill(x_, 0);
  for (Index k = 0; k < members(); ++k) {
    if (weights_[k] > 0) add_scaled(x_, weights_[k], point_of(k), x_);
  }
  return 1;
}

void Tracker::visit(Fields& fields) {
  fields("rounds", rounds_);
  points_.resize(members() * x_.size());
  fields("points", points_);
  fields("x", x_);
  fields("gradient_norm", gradient_norm_);
  rule_->visit(fields, "");
}

}  // namespace poise
