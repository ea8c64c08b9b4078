#include "poise/learners/mirror_step.hpp"

#include <cmath>
#include <tuple>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "learners/start.hpp"

namespace poise {
namespace {

[[noreturn]] void refuse_overflow() {
  refuse("the step times the gradient overflows; use a smaller step or unit of loss");
}

}  // namespace

MirrorStep::MirrorStep(SetPtr set, MirrorOptions options)
    : set_(std::move(set)), options_(std::move(options)) {
  if (!set_ || !options_.mirror) refuse("the learner's set or mirror is null; give it both");
  mirror_ = options_.mirror->on(set_);

  point_.x = first_decision(*set_, options_.x0);
  point_.theta.resize(set_->dim());
  mirror_->encode(point_.x, point_.theta);
  next_ = point_;
  first_theta_ = point_.theta;
  if (!options_.step.tuning_free()) return;

  scratch_.resize(set_->dim());
  // Any positive reach keeps the regret bound; the true one only balances it best.
  reach_ = mirror_->reach(point_);
  if (reach_ < infinity) return;
  // A barrier's divergence from points near its edge is of the order of the dimension.
  reach_ = mirror_->lossless() ? static_cast<double>(set_->dim())
                               : std::max(1.0, dot(point_.x, point_.x)) / 2;
}

double MirrorStep::first_step(In gradient) {
  double gain = std::sqrt(reach_ / 2) * norm(gradient);
  if (set_->diameter() * set_->diameter() < infinity && set_->linear_min(gradient, scratch_)) {
    add_scaled(point_.x, -1, scratch_, scratch_);
    gain = dot(gradient, scratch_);
    // A gain that rounding could explain says nothing about the size of the losses.
    if (gain <= 8 * epsilon * norm(gradient) * norm(scratch_)) return 0;
  }
  const double step = reach_ / gain;
  return std::isfinite(step) ? step : 0;
}

double MirrorStep::try_step(In gradient) {
  const auto check = [&] { check_vector(gradient, set_->dim(), "the gradient"); };
  double step = options_.step.tuning_free() ? step_ : options_.step(count_ + 1);
  if (step == 0 || gradient.size() != set_->dim()) check();
  if (step == 0 && options_.step.tuning_free()) step = first_step(gradient);
  if (mirror_->step_at_once(point_.theta, step, gradient, next_)) return step;
  add_scaled(point_.theta, -step, gradient, next_.theta);
  // A gradient that is not finite shows in theta, so one quick pass checks both.
  if (!std::isfinite(sum(next_.theta)) && !all_finite(next_.theta)) {
    check();
    refuse_overflow();
  }
  mirror_->decode(next_.theta, next_.x);
  return step;
}

double MirrorStep::peek(In gradient, MirrorPoint& ahead) {
  const double step = try_step(gradient);
  std::swap(ahead, next_);
  return step;
}

template <class Work>
void MirrorStep::revertibly(const Work& work) {
  const std::tuple before(step_, stability_, count_);
  try {
    work();
  } catch (...) {
    std::tie(step_, stability_, count_) = before;
    throw;
  }
}

double MirrorStep::advance(In gradient, const MirrorPoint& played) {
  const double step = try_step(gradient);
  if (step != 0 && options_.step.tuning_free()) {
    revertibly([&] {
      if (step_ == 0) stability_ = reach_ / step;
      step_ = step;
      adapt(gradient, played);
    });
  }
  if (step != 0) std::swap(point_, next_);
  ++count_;
  return step;
}

void MirrorStep::advance_and_peek(In gradient, MirrorPoint& played, MirrorPoint& spare) {
  revertibly([&] {
    const bool moved = advance(gradient, played) != 0;
    std::swap(spare, next_);
    try {
      peek(gradient, played);
    } catch (...) {
      if (moved) std::swap(point_, spare);
      throw;
    }
  });
}

void MirrorStep::jump(In theta) {
  copy(theta, next_.theta);
  if (!all_finite(next_.theta)) refuse_overflow();
  mirror_->decode(next_.theta, next_.x);
  std::swap(point_, next_);
}

void MirrorStep::adapt(In gradient, const MirrorPoint& played) {
  double cost = mirror_->divergence(next_, point_);
  // Overstating S by this margin settles the step inside the range where the decisions themselves
  // converge, rather than on its edge, where only their average does.
  if (&played != &point_) cost -= mirror_->divergence(played, point_) / 2;
  add_scaled(played.x, -1, next_.x, scratch_);
  const double total = stability_ + dot(gradient, scratch_) - cost / step_;
  if (!std::isfinite(total)) return;
  stability_ = total;
  if (stability_ * step_ <= reach_) return;

  const double kept = reach_ / stability_ / step_;
  step_ *= kept;
  if (mirror_->bounded()) return;
  scale(kept, next_.theta, next_.theta);
  add_scaled(next_.theta, 1 - kept, first_theta_, next_.theta);
  mirror_->decode(next_.theta, next_.x);
}

void MirrorStep::visit(Fields& fields) {
  fields("x", point_.x);
  fields("theta", point_.theta);
  fields("step", step_);
  fields("stability", stability_);
  fields("count", count_);
}

}  // namespace poise
