#include "poise/learners/bandit.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/random.hpp"
#include "core/vectors.hpp"
#include "poise/geometry/simplex.hpp"

namespace poise {

Bandit::Bandit(Index arms, BanditOptions options) : options_(std::move(options)) {
  if (arms == 0) refuse("the bandit has no arms; give it at least one");
  choose_method();
  if (const auto range = options_.loss_range) {
    check_positive(range->upper - range->lower, "the width of loss_range");
  }
  if (options_.unit) check_positive(*options_.unit, "unit");
  unit_ = options_.unit.value_or(0);

  const SetPtr simplex = std::make_shared<Simplex>(arms);
  if (options_.mirror) {
    mirror_ = options_.mirror->on(simplex);
  } else if (method_ == Method::exp3) {
    mirror_ = Entropy().on(simplex);
  } else {
    mirror_ = Tsallis(method_ == Method::tsallis_inf ? 0.5 : 0).on(simplex);
  }
  if (!mirror_->lossless()) {
    refuse("this mirror can give an arm no chance at all; use Entropy, Tsallis or LogBarrier");
  }
  leader_ = {simplex->center(), Vector(arms)};
  mirror_->encode(leader_.x, leader_.theta);
  next_ = leader_;
  probabilities_ = leader_.x;
  step_ = method_ == Method::tsallis_inf ? 4 : static_cast<double>(arms);
}

void Bandit::choose_method() {
  std::string& name = options_.method;
  if (name.empty()) name = options_.loss_range ? "tsallis-inf" : "scale-free";
  if (name == "tsallis-inf" || name == "exp3") {
    method_ = name == "exp3" ? Method::exp3 : Method::tsallis_inf;
    options_.loss_range = options_.loss_range.value_or(Interval{0, 1});
    if (options_.unit) refuse(name, " takes a loss_range, not a unit");
  } else if (name != "scale-free") {
    refuse("there is no method '", name, "'; choose scale-free, tsallis-inf or exp3");
  }
  if (method_ != Method::exp3 && (options_.mirror || !options_.step.tuning_free())) {
    refuse(name, " has its own mirror and step; to give yours, choose the method exp3");
  }
}

Pull Bandit::ask() {
  double left = uniform(options_.seed, pulls_++);
  for (Index arm = 0; arm < probabilities_.size(); ++arm) {
    left -= probabilities_[arm];
    if (left < 0) return {arm, probabilities_[arm]};
  }
  // Rounding left the sum short of 1.
  const Index likeliest = argmax(probabilities_);
  return {likeliest, probabilities_[likeliest]};
}

void Bandit::check_feedback(Pull pull, double loss) const {
  if (pull.arm >= probabilities_.size() || !(pull.probability > 1e-100) || pull.probability > 1) {
    refuse("a pull of arm ", pull.arm, " with probability ", pull.probability,
           " cannot come from this bandit; tell it a pull that ask gave");
  }
  if (!(std::abs(loss) <= 1e300))
    refuse("the loss is ", loss, "; it must be finite, and at most 1e300 in size");
  if (const auto range = options_.loss_range;
      range && (loss < range->lower || loss > range->upper)) {
    refuse("the loss is ", loss, ", outside the loss_range [", range->lower, ", ", range->upper,
           "]; widen it, or use the scale-free method with no range");
  }
  if (options_.unit && std::abs(loss) > 1e100 * unit_) {
    refuse("the loss is ", loss, ", too large for the unit ", unit_, "; leave the unit out");
  }
}

void Bandit::tell(Pull pull, double loss) {
  check_feedback(pull, loss);
  if (const auto range = options_.loss_range; range && method_ != Method::scale_free) {
    learn_in_range(pull, (loss - range->lower) / (range->upper - range->lower));
  } else {
    learn_scale_free(pull, loss);
  }
  ++lessons_;
  const double explored = method_ == Method::scale_free ? exploration() : 0;
  const double floor = explored / static_cast<double>(probabilities_.size());
  for (Index i = 0; i < probabilities_.size(); ++i) {
    probabilities_[i] = std::min(1.0, (1 - explored) * leader_.x[i] + floor);
  }
}

void Bandit::follow_leader(double step, Index arm, double estimate, double baseline) {
  const double ratio = step / step_;
  for (Index i = 0; i < next_.theta.size(); ++i) {
    const double loss = leader_.x[i] >= step_ * step_ ? baseline : 0;
    // Taking the baseline off every arm changes no weight, and keeps the search's start warm.
    next_.theta[i] = ratio * leader_.theta[i] - step * (loss - baseline);
  }
  next_.theta[arm] -= step * estimate;
  if (!std::isfinite(next_.theta[arm])) refuse("the step ", step, " overflows; use a smaller one");
  mirror_->decode(next_.theta, next_.x);
  std::swap(leader_, next_);
  step_ = step;
}

void Bandit::learn_in_range(Pull pull, double loss) {
  const auto next_round = static_cast<double>(lessons_ + 2);
  if (method_ == Method::tsallis_inf) {
    // Measured from 1/2, a loss has less variance; but a rare arm's estimate must not go negative.
    const double baseline = leader_.x[pull.arm] >= step_ * step_ ? 0.5 : 0;
    follow_leader(4 / std::sqrt(next_round), pull.arm, (loss - baseline) / pull.probability, 0.5);
    return;
  }
  const double n = std::max(2.0, static_cast<double>(probabilities_.size()));
  const double step = options_.step.tuning_free() ? std::sqrt(std::log(n) / (n * next_round))
                                                  : options_.step(lessons_ + 1);
  follow_leader(step, pull.arm, loss / pull.probability);
}

double Bandit::exploration() const {
  const auto n = static_cast<double>(probabilities_.size());
  return n / (2 * n + exploration_cost_);
}

void Bandit::learn_scale_free(Pull pull, double loss) {
  // Taking one number off every arm's loss changes no regret, and spares the estimates its
  // variance.
  if (!options_.unit) {
    loss -= mean_loss_;
    mean_loss_ += loss / static_cast<double>(lessons_ + 1);
    if (lessons_ == 0) return;
  }
  if (loss == 0) return;
  const auto n = static_cast<double>(probabilities_.size());
  const double explored = exploration();
  // The method's constants presume losses of about 1. A larger loss becomes the unit, and all that
  // was learnt is restated in it. The step for the losses as told, n / (unit + stability), falls.
  if (!options_.unit && std::abs(loss) > unit_) {
    const double ratio = unit_ / std::abs(loss);
    unit_ = std::abs(loss);
    stability_ *= ratio;
    exploration_cost_ *= ratio;
    scale(ratio, leader_.theta, leader_.theta);
    follow_leader(n / (1 + stability_), pull.arm, 0);
  }

  const double step = n / (1 + stability_);
  const double estimate = loss / unit_ / pull.probability;
  exploration_cost_ += explored * std::abs(estimate);
  copy(leader_.theta, next_.theta);
  next_.theta[pull.arm] -= step * estimate;
  mirror_->decode(next_.theta, next_.x);
  stability_ += mirror_->divergence(leader_, next_) / step;
  follow_leader(n / (1 + stability_), pull.arm, estimate);
}

void Bandit::visit(Fields& fields) {
  fields("x", leader_.x);
  fields("theta", leader_.theta);
  fields("probabilities", probabilities_);
  fields("step", step_);
  fields("pulls", pulls_);
  fields("lessons", lessons_);
  fields("mean_loss", mean_loss_);
  fields("unit", unit_);
  fields("stability", stability_);
  fields("exploration_cost", exploration_cost_);
}

}  // namespace poise
