#include "poise/problems/minimizer.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {

Minimizer::Minimizer(SetPtr set, const Traits& traits)
    : set_(std::move(set)),
      alpha_(traits.constants.alpha.value_or(0)),
      exact_gradients_(traits.offers.gradient),
      first_step_(traits.constants.gamma > 0 ? 1 / traits.constants.gamma.value() : 0),
      now_{Vector(set_->dim()), Vector(set_->dim())},
      next_(now_),
      start_(set_->dim()),
      best_gradient_(set_->dim()),
      scratch_(set_->dim()) {}

Accuracy Minimizer::minimize(Loss& loss, Out y) {
  if (loss.best_response(y)) return {};
  copy(y, start_);
  copy(y, now_.y);
  loss.gradient(now_.y, now_.gradient);
  check_vector(now_.gradient, y.size(), "the gradient");
  const double first_slope = norm(now_.gradient);
  copy(now_.gradient, best_gradient_);
  if (first_slope == 0) return accuracy(y, 0, true);
  // Nothing is carried over from the last solve, so a saved learner resumes to the same bits.
  const double size = std::min(set_->diameter(), std::max(1.0, norm(y)));
  if (size == 0) return {};
  step_ = first_step_ > 0 ? first_step_ : 1e-2 * size / first_slope;
  growth_ = 1;

  const double wanted = (exact_gradients_ ? 1e-13 : 1e-7) * first_slope;
  const Index patience = exact_gradients_ ? 30 : 6;
  constexpr Index most_iterations = 20'000;
  double best = infinity;
  Index best_at = 0;
  Index waiting_since = 0;
  Index failures = 0;
  bool cautious = false;
  for (Index iteration = 0; iteration < most_iterations && failures < 2; ++iteration) {
    const double slope = descend(loss, cautious);
    if (slope < best) {
      best = slope;
      best_at = waiting_since = iteration;
      failures = 0;
      copy(now_.y, y);
      copy(now_.gradient, best_gradient_);
      if (best <= std::max(wanted, 4 * rounding_)) return accuracy(y, best, true);
    }
    if (alpha_ == 0 && set_->diameter() == infinity && norm(now_.y) > 1e15 * size &&
        dot(now_.gradient, now_.y) < dot(now_.gradient, start_)) {
      copy(start_, y);
      return {0, infinity, false, true};
    }
    if (!std::isfinite(slope) || iteration > waiting_since + patience + best_at / 2) {
      cautious = !cautious;
      waiting_since = iteration;
      ++failures;
      copy(y, now_.y);
      loss.gradient(now_.y, now_.gradient);
    }
  }
  const bool nearly = best < 1e-6 * std::max(first_slope, 1.0);
  Accuracy found = accuracy(y, best, nearly);
  if (nearly) return found;
  found.error = std::max(found.error - search(loss, y), 0.0);
  if (alpha_ > 0) found.distance = std::sqrt(2 * found.error / alpha_);
  return found;
}

void Minimizer::respond(Loss& loss, Out y) {
  if (minimize(loss, y).unbounded) refuse_unbounded();
}

double Minimizer::search(Loss& loss, Out y) {
  const double before = loss.value(y);
  double least = before;
  copy(start_, now_.y);
  double length = std::min(set_->diameter(), std::max(1.0, norm(y)) + norm(start_)) / 2;
  // Each step is shorter than the last, until one is lost in the rounding of the first (Goffin).
  for (int iteration = 0; iteration < 1600; ++iteration, length *= 0.98) {
    if (const double value = loss.value(now_.y); value < least) {
      least = value;
      copy(now_.y, y);
    }
    loss.gradient(now_.y, now_.gradient);
    const double slope = norm(now_.gradient);
    if (!(slope > 0 && slope < infinity)) break;
    add_scaled(now_.y, -length / slope, now_.gradient, scratch_);
    set_->project(scratch_, now_.y);
  }
  return before - least;
}

double Minimizer::descend(Loss& loss, bool cautious) {
  const double step = step_;
  add_scaled(now_.y, -step, now_.gradient, scratch_);
  if (!all_finite(scratch_)) return infinity;
  set_->project(scratch_, next_.y);
  loss.gradient(next_.y, next_.gradient);
  check_vector(next_.gradient, next_.y.size(), "the gradient");
  std::swap(now_, next_);

  // What the projection took off, over the step, is normal to the set at the new point.
  add_scaled(scratch_, -1, now_.y, scratch_);
  add_scaled(now_.gradient, 1 / step, scratch_, scratch_);
  rounding_ = epsilon * (norm(now_.gradient) + norm(now_.y) / step);
  const double slope = norm(scratch_) + rounding_;

  Vector& moved = next_.y;
  Vector& turned = next_.gradient;
  add_scaled(now_.y, -1, moved, moved);
  add_scaled(now_.gradient, -1, turned, turned);
  const double squared_move = dot(moved, moved);
  if (cautious) {
    const double excess =
        squared_move > 0 ? 2 * step * step * dot(turned, turned) / squared_move : 0;
    growth_ = std::min(std::sqrt(2. / 3 + growth_), 1 / std::sqrt(std::max(excess - 1, 1e-9)));
  } else {
    const double curvature = dot(moved, turned);
    growth_ = curvature > 0 ? std::min(squared_move / curvature / step, 1e6) : 4;
  }
  step_ = step * growth_;
  return slope;
}

Accuracy Minimizer::accuracy(In y, double slope, bool converged) {
  Accuracy found{infinity, infinity, exact_gradients_};
  // By convexity the loss lies above its tangent.
  if (set_->linear_min(best_gradient_, scratch_)) {
    add_scaled(y, -1, scratch_, scratch_);
    found.error = std::max(dot(best_gradient_, scratch_), 0.0);
  }
  if (alpha_ > 0) {
    found.error = std::min(found.error, slope * slope / (2 * alpha_));
    found.distance = slope / alpha_;
  }
  // With no constant and no boundary, a small slope proves nothing. The last step is the inverse of
  // the curvature met, which gives an estimate.
  if (converged && found.error == infinity) return {slope * slope * step_, infinity, false};
  return found;
}

void refuse_unbounded() {
  refuse(
      "the loss has no minimum on this unbounded set, so there is no best response; bound the set, "
      "or use a learner that takes gradients");
}

}  // namespace poise
