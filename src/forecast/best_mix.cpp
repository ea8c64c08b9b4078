// A primal-dual interior-point method for min sum_t loss((E w)_t) over weights w on the simplex.
//
// With u_t the loss's slope in round t, the optimum has E'u = z + nu, where z >= 0 and w z = 0. A
// piecewise linear loss splits each error into its positive and negative parts, each complementary
// to the room that u_t has on that side. Eliminating all else leaves one system with a row for each
// expert, so a step costs rounds * experts^2 and no more memory than E.
#include "forecast/best_mix.hpp"

#include <algorithm>
#include <cmath>

#include "core/vectors.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

constexpr double tolerance = 1e-8;
constexpr int most_steps = 200;

// A symmetric positive definite matrix, by the rows of its lower triangle.
class Cholesky {
 public:
  explicit Cholesky(Index n) : n_(n), entries_(n * n) {}

  double& at(Index i, Index j) { return entries_[i * n_ + j]; }

  // Experts that repeat others leave pivots that are all rounding, which the floor replaces.
  void factor() {
    for (Index i = 0; i < n_; ++i) {
      for (Index j = 0; j < i; ++j) at(i, j) = (at(i, j) - dot(row(i, j), row(j, j))) / at(j, j);
      at(i, i) = std::sqrt(std::max(at(i, i) - dot(row(i, i), row(i, i)), 1e-14 * at(i, i)));
    }
  }

  void solve(Out x) {
    for (Index i = 0; i < n_; ++i) x[i] = (x[i] - dot(row(i, i), x.first(i))) / at(i, i);
    for (Index i = n_; i-- > 0;) {
      x[i] /= at(i, i);
      add_scaled(x.first(i), -x[i], row(i, i), x.first(i));
    }
  }

 private:
  [[nodiscard]] In row(Index i, Index size) const { return Range{i * n_, size}.of(In(entries_)); }

  Index n_;
  Vector entries_;
};

// Positive variables with their positive multipliers, whose products the method takes to 0.
struct Pairs {
  explicit Pairs(Index n) : value(n), multiplier(n), change(n), multiplier_change(n) {}

  // Completes a Newton step towards value * multiplier = mu, given the change of one of the two.
  static double partner_change(double mu, double own, double change, double partner) {
    return (mu - partner * (own + change)) / own;
  }

  Vector value, multiplier, change, multiplier_change;
};

// The longest step, up to 1, that stops a little short of making an entry of `x` zero.
double safe_length(In x, In change) {
  constexpr double margin = 0.99;
  double fastest = margin;
  for (Index i = 0; i < x.size(); ++i) fastest = std::max(fastest, -change[i] / x[i]);
  return margin / fastest;
}

class InteriorPoint {
 public:
  InteriorPoint(const ErrorColumns& errors, const ForecastLoss& loss)
      : errors_(errors),
        loss_(loss),
        slopes_(loss.slopes()),
        n_(errors.experts()),
        weights_(n_),
        above_(slopes_ ? errors.rounds : 0),
        below_(above_),
        mixed_(errors.rounds),
        u_(errors.rounds),
        curvature_(errors.rounds, 2),
        gradient_(n_),
        gram_(n_) {
    fill(weights_.value, 1 / static_cast<double>(n_));
    fill(weights_.multiplier, static_cast<double>(errors.rounds));
    apply(weights_.value, mixed_);
    if (!slopes_) {
      form_gram();
      return;
    }
    const double width = slopes_->upper - slopes_->lower;
    for (Index t = 0; t < mixed_.size(); ++t) {
      above_.value[t] = std::max(mixed_[t], 0.0) + 1;
      below_.value[t] = std::max(-mixed_[t], 0.0) + 1;
      above_.multiplier[t] = below_.multiplier[t] = width / 2;
    }
  }

  // The current weights, with the bound that the current slopes give by weak duality.
  FixedMix certify() {
    FixedMix mix{.weights = weights_.value};
    scale(1 / sum(mix.weights), mix.weights, mix.weights);
    apply(mix.weights, mixed_);
    mix.loss = mean_loss(loss_, mixed_);
    for (Index t = 0; t < u_.size(); ++t) {
      u_[t] = slopes_ ? std::max(slopes_->upper - above_.multiplier[t], slopes_->lower)
                      : loss_.slope(mixed_[t]);
    }
    for (Index i = 0; i < n_; ++i) gradient_[i] = dot(column(i), u_);
    const double linear = survey(gradient_).least / static_cast<double>(u_.size());
    mix.lower_bound = slopes_ ? linear : linear - mix.loss;
    return mix;
  }

  // Must follow `certify`.
  void step() {
    double products = 0;
    for (const Pairs* pairs : {&weights_, &above_, &below_}) {
      products += dot(pairs->value, pairs->multiplier);
    }
    // A long last step shows that the path is easy to follow here.
    const double centring = std::clamp((1 - length_) * (1 - length_), 0.1, 0.5);
    const double mu = centring * products / static_cast<double>(n_ + 2 * above_.value.size());
    if (slopes_) linearize_slopes(mu);
    find_weights_change(mu);
    if (slopes_) find_slopes_change(mu);

    double primal = 1;
    double dual = 1;
    for (const Pairs* pairs : {&weights_, &above_, &below_}) {
      primal = std::min(primal, safe_length(pairs->value, pairs->change));
      dual = std::min(dual, safe_length(pairs->multiplier, pairs->multiplier_change));
    }
    length_ = std::min(primal, dual);
    // Only in a linear programme may the two sides go different lengths.
    if (!slopes_) primal = dual = length_;
    for (Pairs* pairs : {&weights_, &above_, &below_}) {
      add_scaled(pairs->value, primal, pairs->change, pairs->value);
      add_scaled(pairs->multiplier, dual, pairs->multiplier_change, pairs->multiplier);
    }
  }

 private:
  // Every pass over the errors comes through here.
  [[nodiscard]] In column(Index expert) const {
    heed_interrupt();
    return errors_.of(expert);
  }

  void apply(In weights, Out result) const {
    fill(result, 0);
    for (Index i = 0; i < n_; ++i) add_scaled(result, weights[i], column(i), result);
  }

  // E' diag(curvature) E, by blocks of rounds that stay in the cache.
  void form_gram() {
    gram_ = Cholesky(n_);
    Vector weighted(512);
    for (Range block; block.start < u_.size(); block.start += block.size) {
      block.size = std::min(weighted.size(), u_.size() - block.start);
      for (Index i = 0; i < n_; ++i) {
        const In errors = block.of(column(i));
        for (Index t = 0; t < block.size; ++t)
          weighted[t] = errors[t] * curvature_[block.start + t];
        for (Index j = 0; j <= i; ++j) gram_.at(i, j) += dot(block.of(errors_.of(j)), weighted);
      }
    }
  }

  // Newton's model of the change in a slope is drift + curvature * (change in the error). The
  // drift is kept in `below_.multiplier_change`, which is that change once it is complete.
  void linearize_slopes(double mu) {
    Vector& drift = below_.multiplier_change;
    for (Index t = 0; t < u_.size(); ++t) {
      const double up = 1 / above_.multiplier[t];
      const double down = 1 / below_.multiplier[t];
      curvature_[t] = 1 / (above_.value[t] * up + below_.value[t] * down);
      drift[t] = curvature_[t] * (mixed_[t] - mu * (up - down));
    }
    for (Index i = 0; i < n_; ++i) gradient_[i] += dot(column(i), drift);
    form_gram();
  }

  void find_weights_change(double mu) {
    const Vector& w = weights_.value;
    const Vector& z = weights_.multiplier;
    Vector& change = weights_.change;
    Cholesky system = gram_;
    // Taking off an estimate of nu keeps the right side small, and the step accurate.
    const double nu = dot(w, gradient_);
    for (Index i = 0; i < n_; ++i) {
      system.at(i, i) += z[i] / w[i];
      change[i] = mu / w[i] - (gradient_[i] - nu);
    }
    system.factor();
    system.solve(change);
    Vector per_nu(n_, 1);
    system.solve(per_nu);
    add_scaled(change, -sum(change) / sum(per_nu), per_nu, change);
    for (Index i = 0; i < n_; ++i) {
      weights_.multiplier_change[i] = Pairs::partner_change(mu, w[i], change[i], z[i]);
    }
  }

  void find_slopes_change(double mu) {
    apply(weights_.change, mixed_);
    for (Index t = 0; t < u_.size(); ++t) {
      below_.multiplier_change[t] += curvature_[t] * mixed_[t];
      above_.multiplier_change[t] = -below_.multiplier_change[t];
      for (Pairs* side : {&above_, &below_}) {
        side->change[t] = Pairs::partner_change(mu, side->multiplier[t], side->multiplier_change[t],
                                                side->value[t]);
      }
    }
  }

  const ErrorColumns& errors_;
  const ForecastLoss& loss_;
  std::optional<Interval> slopes_;
  Index n_;
  Pairs weights_;
  Pairs above_;
  Pairs below_;
  Vector mixed_;
  Vector u_;
  Vector curvature_;
  Vector gradient_;
  Cholesky gram_;
  double length_ = 1;
};

}  // namespace

double mean_loss(const ForecastLoss& loss, In errors) {
  heed_interrupt();
  double total = 0;
  for (const double error : errors) total += loss(error);
  return total / static_cast<double>(errors.size());
}

FixedMix best_mix(ErrorColumns errors, const ForecastLoss& loss) {
  const double unit = norm(errors.values) / std::sqrt(static_cast<double>(errors.values.size()));
  if (unit > 0) {
    for (double& error : errors.values) error /= unit;
  }
  InteriorPoint method(errors, loss);
  FixedMix best = method.certify();
  double lower = std::max(best.lower_bound, 0.0);
  const double rounding = loss(16 * epsilon) + loss(-16 * epsilon);
  for (int steps = 0; steps < most_steps; ++steps) {
    if (best.loss - lower <= tolerance * best.loss + rounding) break;
    method.step();
    FixedMix mix = method.certify();
    if (!all_finite(mix.weights) || !std::isfinite(mix.lower_bound)) break;
    lower = std::max(lower, mix.lower_bound);
    if (mix.loss < best.loss) best = std::move(mix);
  }
  const double loss_unit = loss.slopes() ? unit : unit * unit;
  return {std::move(best.weights), best.loss * loss_unit, lower * loss_unit};
}

}  // namespace poise
