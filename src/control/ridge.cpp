#include "control/ridge.hpp"

#include <cmath>

#include "core/vectors.hpp"

namespace poise {

Ridge::Ridge(Index features, RidgeTerms terms)
    : strength_(terms.strength),
      plain_(!terms.standardised),
      diagonal_(features, terms.plain()),
      means_(features),
      freed_(features) {}

void Ridge::standardise(In means, In products, const Poll& poll) {
  bool has_constant = false;
  for (Index j = 0; j < means.size(); ++j) {
    const double square = products[j * (means.size() + 1)];
    const double variance = square - means[j] * means[j];
    // A feature that is always 0, or a second constant, adds nothing. Any penalty holds it at 0.
    if (!(square > 0)) {
      diagonal_[j] = 1;
    } else if (variance > 1e-12 * square) {
      diagonal_[j] = variance;
    } else {
      diagonal_[j] = has_constant ? square : 0;
      has_constant = true;
    }
  }
  fill(freed_, 0);
  if (!has_constant) free_the_constant(means, products, poll);
  scale(strength_, diagonal_, diagonal_);
  scale(std::sqrt(strength_), freed_, freed_);
  scale(std::sqrt(strength_), means, means_);
}

// One-hot features hide the intercept in weights u whose score is always 1. The variances then
// count w - t u, for the t that costs least.
void Ridge::free_the_constant(In means, In products, const Poll& poll) {
  const Index n = means.size();
  CholeskyFactor factor;
  factor.reset(n);
  constexpr double shift = 1e-9;
  for (Index j = 0; j < n; ++j) {
    for (Index l = j; l < n; ++l) factor(j, l) = products[j * n + l] - means[j] * means[l];
    factor(j, j) += shift * diagonal_[j];
  }
  factor.factor(poll);
  // Inverse iteration leaves the part of the means along which the score does not vary.
  Vector u(means.begin(), means.end());
  factor.solve(u);
  double kept = 0;
  for (int round = 0; round < 3; ++round) {
    const double before = dot(means, u);
    for (Index j = 0; j < n; ++j) u[j] *= shift * diagonal_[j];
    factor.solve(u);
    kept = dot(means, u) / before;
  }
  // Repeated features also give a score that does not vary, but that one is 0.
  double spread = 0;
  for (Index j = 0; j < n; ++j) spread += diagonal_[j] * u[j] * u[j];
  if (!(kept > 0.5 && dot(means, u) > 1e-3 * std::sqrt(spread))) return;
  for (Index j = 0; j < n; ++j) freed_[j] = diagonal_[j] * u[j];
  scale(1 / std::sqrt(dot(freed_, u)), freed_, freed_);
}

double Ridge::add_gradient(In weights, Out g) const {
  const Index n = diagonal_.size();
  const Index outputs = weights.size() / n;
  double penalty = 0;
  for (Index a = 0; a < outputs; ++a) {
    double mean = 0;
    double freed = 0;
    for (Index j = 0; !plain_ && j < n; ++j) {
      mean += means_[j] * weights[j * outputs + a];
      freed += freed_[j] * weights[j * outputs + a];
    }
    for (Index j = 0; j < n; ++j) {
      const double weight = weights[j * outputs + a];
      const double pull = factor_ * (diagonal_[j] * weight + mean * means_[j] - freed * freed_[j]);
      g[j * outputs + a] += pull;
      penalty += weight * pull / 2;
    }
  }
  return penalty;
}

}  // namespace poise
