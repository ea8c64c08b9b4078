#include "vi/reflected_steps.hpp"

#include <cmath>
#include <utility>

#include "core/vectors.hpp"

namespace poise {
namespace {

// Convergence needs step * slope < 1/2. Aiming lower leaves the slope room to vary.
constexpr double allowed = 0.49;
constexpr double aimed = 0.45;
constexpr double growth = 1.2;
constexpr Index points_between_means = 32;

double first_step(const Point& start) {
  return 1e-4 * std::max(1.0, start.size) / (start.force > 0 ? start.force : 1);
}

}  // namespace

ReflectedSteps::ReflectedSteps(Evaluator& evaluator, PointPtr start, std::optional<double> step)
    : evaluator_(evaluator),
      point_(std::move(start)),
      step_(step.value_or(first_step(*point_))),
      measured_(step.has_value()) {}

bool ReflectedSteps::advance() {
  const Out z = evaluator_.z();
  if (before_) {
    add_scaled(point_->f, -1, before_->f, z);
    add_scaled(point_->x, -step_before_, z, z);
  }
  add_scaled(before_ ? z : point_->x, -step_, point_->f, z);
  PointPtr next = evaluator_.evaluate(step_);
  if (!next->finite()) {
    // The reflection does not shrink with the step, and could alone lead to the same bad place.
    before_.reset();
    step_ /= 4;
    blocked_ = true;
    return false;
  }

  const Secant secant(*point_, *next);
  const double reach = secant.reach();
  repelled_ = repelled_ || secant.repels(1e-3);
  if (!measured_) {
    measured_ = true;
    step_ = reach > 0 && reach < infinity ? aimed * reach : 1e3 * step_;
    restart_at(std::move(next));
    return true;
  }
  if (step_ > allowed * reach) {
    // After a leap to where F is huge, the slope there says little about the slope here.
    step_ = std::clamp(aimed * reach, 1e-2 * step_, 0.7 * step_);
    blocked_ = false;
    return false;
  }
  travelled_ += secant.move();
  before_ = std::exchange(point_, std::move(next));
  step_before_ = step_;
  add_to_mean();
  if (mean_count_ % points_between_means == 0) try_mean();
  if (step_ > aimed * reach / growth) blocked_ = false;
  step_ = std::min((reach > 100 * step_ ? 4 : growth) * step_, aimed * reach);
  return true;
}

void ReflectedSteps::restart_at(PointPtr point) {
  point_ = std::move(point);
  before_.reset();
  anchor_ = point_->merit;
  mean_weight_ = 0;
  mean_count_ = 0;
}

void ReflectedSteps::add_to_mean() {
  mean_weight_ += step_;
  if (mean_count_++ == 0) {
    mean_.assign(point_->x.begin(), point_->x.end());
  } else {
    add_scaled(point_->x, -1, mean_, evaluator_.z());
    add_scaled(mean_, step_ / mean_weight_, evaluator_.z(), mean_);
  }
}

void ReflectedSteps::try_mean() {
  copy(mean_, evaluator_.z());
  if (const PointPtr mean = evaluator_.evaluate_nearest(); mean->finite()) {
    // One step from the mean gives it a merit that compares with the others.
    add_scaled(mean->x, -step_, mean->f, evaluator_.z());
    PointPtr stepped = evaluator_.evaluate(step_);
    if (stepped->merit < point_->merit && stepped->merit <= anchor_ / 2) {
      restart_at(std::move(stepped));
      return;
    }
  }
  if (point_->merit <= anchor_ / 2) {
    anchor_ = point_->merit;
    mean_weight_ = 0;
    mean_count_ = 0;
  }
}

void ReflectedSteps::visit(Fields& fields) {
  evaluator_.visit_point(fields.within("point"), point_);
  evaluator_.visit_point(fields.within("before"), before_);
  fields("step", step_);
  fields("step_before", step_before_);
  fields("measured", measured_);
  fields("blocked", blocked_);
  fields("repelled", repelled_);
  fields("travelled", travelled_);
  fields.growing("mean", mean_);
  fields("mean_weight", mean_weight_);
  fields("mean_count", mean_count_);
  fields("anchor", anchor_);
  fields.require(point_ && (mean_count_ == 0 || mean_.size() == evaluator_.dim()));
}

}  // namespace poise
