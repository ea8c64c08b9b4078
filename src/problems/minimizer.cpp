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
      scratch_(set_->dim()) {}

Accuracy Minimizer::minimize(Loss& loss, Out y) {
  if (loss.best_response(y)) return {};
  copy(y, now_.y);
  loss.gradient(now_.y, now_.gradient);
  check_vector(now_.gradient, y.size(), "the gradient");
  const double first_slope = norm(now_.gradient);
  if (first_slope == 0) return accuracy(0, true);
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
      if (best <= std::max(wanted, 4 * rounding_)) return accuracy(best, true);
    }
    if (!std::isfinite(slope) || iteration > waiting_since + patience + best_at / 2) {
      cautious = !cautious;
      waiting_since = iteration;
      ++failures;
      copy(y, now_.y);
      loss.gradient(now_.y, now_.gradient);
    }
  }
  return accuracy(best, best < 0.5 * first_slope || first_slope < 1e-6);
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

Accuracy Minimizer::accuracy(double slope, bool converged) const {
  Accuracy found{slope > 0 ? slope * set_->diameter() : 0, infinity, exact_gradients_};
  if (alpha_ > 0) {
    found.error = std::min(found.error, slope * slope / (2 * alpha_));
    found.distance = slope / alpha_;
  }
  // With no constant and no boundary, or with estimated gradients, a small slope proves nothing.
  // The last step is the inverse of the curvature met, which gives an estimate.
  if (converged && (found.error == infinity || !exact_gradients_)) {
    return {std::min(found.error, slope * slope * step_), found.distance, false};
  }
  return found;
}

}  // namespace poise
