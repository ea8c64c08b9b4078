#include "poise/learners/mirror_variants.hpp"

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {

std::optional<In> TwoStepMirrorDescent::intermediate() const {
  return exists_ ? std::optional<In>(between_.x) : std::nullopt;
}

double TwoStepMirrorDescent::tell(In gradient) {
  copy(step_.point().theta, theta_before_);
  const double size = step_.advance(gradient, step_.point());
  add_scaled(theta_before_, -size, gradient, between_.theta);
  exists_ = step_.mirror().invert(between_.theta, between_.x);
  if (!exists_) fill(between_.x, 0);
  return 1;
}

void TwoStepMirrorDescent::visit(Fields& fields) {
  step_.visit(fields);
  fields("intermediate", between_.x);
  fields("intermediate_exists", exists_);
}

SummingLearner::SummingLearner(SetPtr over, MirrorOptions options, bool reweighs)
    : MirrorLearner(std::move(over), std::move(options)), reweighs_(reweighs) {}

double SummingLearner::tell(In gradient) {
  const bool lossless = step_.mirror().lossless();
  double size = 0;
  if (options().step.tuning_free()) {
    // A trial step measures the stability. With a lossless mirror it already ends at the leader.
    step_.advance(gradient, step_.point());
    size = step_.tuned_size();
    if (lossless || size == 0) return 1;
  } else {
    check_vector(gradient, set()->dim(), "the gradient");
    size = options().step(rounds_ + 1);
  }

  add_scaled(theta_, -size, gradient, next_theta_);
  if (reweighs_ && last_size_ != 0 && size != last_size_) {
    const double change = size / last_size_ - 1;
    add_scaled(next_theta_, change, theta_, next_theta_);
    add_scaled(next_theta_, -change, step_.first_theta(), next_theta_);
  }
  step_.jump(next_theta_);
  // Going on from the normalised sum keeps its digits, and starts the next search warm.
  copy(lossless ? step_.point().theta : next_theta_, theta_);
  last_size_ = size;
  ++rounds_;
  return 1;
}

void SummingLearner::visit(Fields& fields) {
  step_.visit(fields);
  fields("summed_theta", theta_);
  fields("last_step", last_size_);
  fields("rounds", rounds_);
}

}  // namespace poise
