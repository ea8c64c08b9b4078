#include "poise/solve/ledger.hpp"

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
  check_vector(x, set_->dim(), "the decision");
  check_vector(gradient, set_->dim(), "the gradient");
  if (weight != 0) check_positive(weight, "a weight other than 0");
  ++rounds_;
  if (weight == 0) return;
  weight_ += weight;
  add_scaled(decisions_, weight, x, decisions_);
  add_scaled(gradients_, weight, gradient, gradients_);
  for (Index k = 0; k < factors_.size(); ++k) {
    paid_[k] += weight * dot(factors_[k].range.of(x), factors_[k].range.of(gradient));
  }
  gradient_norms_ += weight * norm(gradient);
  largest_decision_ = std::max(largest_decision_, norm(x));
}

std::optional<Vector> Ledger::average() const {
  if (weight_ == 0) return std::nullopt;
  Vector mean(decisions_.size());
  scale(1 / weight_, decisions_, mean);
  return mean;
}

std::optional<Regret> Ledger::regret() const {
  if (weight_ == 0) return std::nullopt;
  Regret regret{.by_factor = paid_, .weight = weight_};
  Vector best(decisions_.size());
  for (Index k = 0; k < factors_.size(); ++k) {
    const auto& [set, range] = factors_[k];
    const auto least = set->linear_min(range.of(In(gradients_)), range.of(Out(best)));
    if (!least) return std::nullopt;
    regret.by_factor[k] -= *least;
    regret.total += regret.by_factor[k];
  }
  const auto additions = static_cast<double>(rounds_ + best.size() + 8);
  const double rounding =
      4 * additions * epsilon * gradient_norms_ * (largest_decision_ + norm(best));
  regret.average = (regret.total + rounding) / weight_;
  return regret;
}

}  // namespace poise
