#include "poise/solve/ledger.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {

Ledger::Ledger(SetPtr over) : set_(std::move(over)) {
  if (!set_) refuse("Ledger's set is null; give it a set");
  factors_ = factors_of(set_);
  decisions_.resize(set_->dim());
  gradients_.resize(set_->dim());
  paid_.resize(factors_.size());
}

void Ledger::record(In x, In gradient, double weight) {
  // A finite norm shows that a vector is finite, so the usual round needs no further pass.
  const double length = norm(x);
  const double slope = norm(gradient);
  if (!std::isfinite(length + slope) || x.size() != decisions_.size() ||
      gradient.size() != x.size()) {
    check_vector(x, set_->dim(), "the decision");
    check_vector(gradient, set_->dim(), "the gradient");
  }
  if (weight != 0) check_positive(weight, "a weight other than 0");
  ++rounds_;
  if (weight == 0) return;
  weight_ += weight;
  add_scaled(decisions_, weight, x, decisions_);
  add_scaled(gradients_, weight, gradient, gradients_);
  for (Index k = 0; k < factors_.size(); ++k) {
    paid_[k] += weight * dot(factors_[k].range.of(x), factors_[k].range.of(gradient));
  }
  gradient_norms_ += weight * slope;
  largest_decision_ = std::max(largest_decision_, length);
}

std::optional<Vector> Ledger::average() const {
  if (weight_ == 0) return std::nullopt;
  Vector mean(decisions_.size());
  scale(1 / weight_, decisions_, mean);
  return mean;
}

std::optional<Regret> Ledger::regret() const {
  if (weight_ == 0) return std::nullopt;
  Regret regret{.by_factor = paid_, .rounds = rounds_, .weight = weight_};
  Vector best(decisions_.size());
  for (Index k = 0; k < factors_.size(); ++k) {
    const auto& [set, range] = factors_[k];
    const auto least = set->linear_min(range.of(In(gradients_)), range.of(Out(best)));
    if (!least) return std::nullopt;
    regret.by_factor[k] -= *least;
    regret.total += regret.by_factor[k];
  }
  regret.average = (regret.total + rounding(best)) / weight_;
  return regret;
}

std::optional<double> Ledger::total(Out best) const {
  const std::optional<double> least = set_->linear_min(gradients_, best);
  return least ? std::optional(sum(paid_) - *least) : std::nullopt;
}

void Ledger::visit(Fields& fields) {
  fields("decisions", decisions_);
  fields("gradients", gradients_);
  fields("paid", paid_);
  fields("weight", weight_);
  fields("gradient_norms", gradient_norms_);
  fields("largest_decision", largest_decision_);
  fields("rounds", rounds_);
}

double Ledger::regret_against(In point, double radius) const {
  return sum(paid_) - dot(gradients_, point) + radius * norm(gradients_) + rounding(point);
}

double Ledger::rounding(In comparator) const {
  const auto additions = static_cast<double>(rounds_ + comparator.size() + 8);
  return 4 * additions * epsilon * gradient_norms_ * (largest_decision_ + norm(comparator));
}

}  // namespace poise
