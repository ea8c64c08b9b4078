#include "poise/learners/regret_inequality.hpp"

#include <array>
#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "geometry/simplices.hpp"

namespace poise {

std::string_view name(StepTrend trend) {
  constexpr std::array names{"constant", "non-increasing", "non-decreasing", "mixed"};
  return names.at(static_cast<Index>(trend));
}

double RegretInequality::Affine::operator()(In u) const { return constant + dot(slope, u); }

RegretInequality::RegretInequality(SetPtr over, MirrorOptions options)
    : MirrorLearner(std::move(over), std::move(options)) {
  for (const PlacedSimplex& simplex : simplices_of(set())) mass_ += simplex.total;
  if (mass_ == 0) {
    refuse("RegretInequality needs a Simplex or a Product of them; on this set use a Ledger");
  }
}

double RegretInequality::tell(In gradient) {
  from_ = step_.point();
  step_.peek(gradient, to_);
  const double size = step_.advance(gradient, step_.point());

  regret_.constant += dot(gradient, from_.x);
  add_scaled(regret_.slope, -1, gradient, regret_.slope);
  enter_distance();
  // The tuning-free step is 0 only while the decision is a best response, which has no regret.
  if (size > 0) enter_step(gradient, size);
  return 1;
}

// Both entries use the three-point identity,
// B(u || b) - B(u || a) = B(a || b) + <theta_a - theta_b, u - a>.
void RegretInequality::enter_distance() {
  add_scaled(first_.theta, -1, from_.theta, scratch_);
  const double constant = step_.mirror().divergence(first_, from_) - dot(scratch_, first_.x);
  for (Index i = 0; i < growth_.size(); ++i) {
    growth_[i] = std::max(growth_[i], scratch_[i] + constant / mass_);
  }
}

void RegretInequality::enter_step(In gradient, double size) {
  const Mirror& mirror = step_.mirror();
  add_scaled(to_.theta, -1, from_.theta, scratch_);
  add_scaled(divergence_.slope, 1 / size, scratch_, divergence_.slope);
  divergence_.constant -= (mirror.divergence(from_, to_) + dot(scratch_, from_.x)) / size;

  const auto stability = [&] {
    add_scaled(from_.x, -1, to_.x, scratch_);
    return dot(gradient, scratch_) - mirror.divergence(to_, from_) / size;
  };
  stability_ += stability();
  add_scaled(from_.theta, -size, gradient, to_.theta);
  const double two_step = mirror.invert(to_.theta, to_.x) ? stability() : infinity;
  if (std::isfinite(two_step)) {
    two_step_stability_ += two_step;
  } else {
    ++missing_points_;
  }

  if (first_size_ == 0) first_size_ = last_size_ = size;
  if (size > last_size_) ++rises_;
  if (size < last_size_) ++falls_;
  last_size_ = size;
}

StepTrend RegretInequality::trend() const {
  if (rises_ == 0) return falls_ == 0 ? StepTrend::constant : StepTrend::non_increasing;
  return falls_ == 0 ? StepTrend::non_decreasing : StepTrend::mixed;
}

RegretTerms RegretInequality::against(In comparator) const {
  Vector u(growth_.size());
  if (comparator.empty()) {
    Vector losses(u.size());
    scale(-1, regret_.slope, losses);
    set()->linear_min(losses, u);
  } else {
    u = checked_point(*set(), comparator, "the comparator");
    for (double& weight : u) weight = std::max(weight, 0.0);
  }

  RegretTerms terms;
  terms.regret = regret_(u);
  terms.divergence = divergence_(u);
  terms.stability = stability_;
  terms.steps = trend();
  terms.first = step_.mirror().divergence_to(u, first_);
  terms.farthest = terms.first + dot(growth_, u);
  if (first_size_ == 0 || terms.steps == StepTrend::mixed) {
    terms.divergence_bound = terms.divergence;
  } else if (terms.steps == StepTrend::non_increasing) {
    const bool drawn_back = options().step.tuning_free() && !step_.mirror().bounded();
    terms.divergence_bound = (drawn_back ? terms.first : terms.farthest) / last_size_;
  } else {
    terms.divergence_bound = terms.first / first_size_;
  }
  terms.bound = terms.divergence_bound + stability_;
  if (missing_points_ == 0) {
    terms.two_step_stability = two_step_stability_;
    terms.two_step_bound = terms.divergence_bound + two_step_stability_;
  }
  return terms;
}

void RegretInequality::visit(Fields& fields) {
  step_.visit(fields);
  fields("regret_slope", regret_.slope);
  fields("regret_constant", regret_.constant);
  fields("divergence_slope", divergence_.slope);
  fields("divergence_constant", divergence_.constant);
  fields("growth", growth_);
  fields("one_step_stability", stability_);
  fields("two_step_stability", two_step_stability_);
  fields("missing_points", missing_points_);
  fields("first_step", first_size_);
  fields("last_step", last_size_);
  fields("rises", rises_);
  fields("falls", falls_);
}

}  // namespace poise
