// A primal-dual interior-point method for min sum_t loss((E w)_t) over weights w on the simplex.
//
// With u_t the loss's slope in round t, the optimum has E'u = z + nu, where z >= 0 and w z = 0. A
// piecewise linear loss splits each error into its positive and negative parts, each complementary
// to the room that u_t has on that side. Eliminating all else leaves one system with a row for each
// expert, so a step costs rounds * experts^2 and no more memory than E.
#include "forecast/best_mix.hpp"

#include <algorithm>
#include <cmath>

#include "core/cholesky_factor.hpp"
#include "core/dispatch.hpp"
#include "core/vectors.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

constexpr double tolerance = 1e-8;
constexpr int most_steps = 200;
constexpr Index band_size = 192;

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

class MixSearch {
 public:
  MixSearch(Block<const double> errors, const ForecastLoss& loss)
      : errors_(errors),
        loss_(loss),
        slopes_(loss.slopes()),
        n_(errors.columns),
        weights_(n_),
        above_(slopes_ ? errors.rows : 0),
        below_(above_),
        mixed_(errors.rows),
        u_(errors.rows),
        curvature_(errors.rows, 2),
        gradient_(n_),
        gradient_drift_(n_),
        share_(n_),
        weighted_(band_size * n_),
        gram_(n_ * n_) {
    fill(weights_.value, 1 / static_cast<double>(n_));
    fill(weights_.multiplier, static_cast<double>(errors.rows));
    in_bands([&](Range band) { apply(band, weights_.value); });
    if (!slopes_) {
      in_bands([&](Range band) { add_to_gram(band); });
      return;
    }
    const double width = slopes_->upper - slopes_->lower;
    for (Index t = 0; t < mixed_.size(); ++t) {
      above_.value[t] = std::max(mixed_[t], 0.0) + 1;
      below_.value[t] = std::max(-mixed_[t], 0.0) + 1;
      above_.multiplier[t] = below_.multiplier[t] = width / 2;
    }
  }

  // The current weights, with the bound that the current slopes give by weak duality. The same pass
  // over the errors sets up the next step.
  FixedMix certify() {
    FixedMix mix{.weights = weights_.value};
    scale(1 / sum(mix.weights), mix.weights, mix.weights);
    mu_ = next_mu();
    fill(gradient_, 0);
    fill(gradient_drift_, 0);
    if (slopes_) fill(gram_, 0);
    in_bands([&](Range band) {
      apply(band, mix.weights);
      for (Index t = band.start; t < band.start + band.size; ++t) {
        u_[t] = slopes_ ? std::max(slopes_->upper - above_.multiplier[t], slopes_->lower)
                        : loss_.slope(mixed_[t]);
      }
      add_product(band, u_, gradient_);
      if (slopes_) linearize_slopes(band);
    });
    mix.loss = mean_loss(loss_, mixed_);
    const double linear = survey(gradient_).least / static_cast<double>(u_.size());
    mix.lower_bound = slopes_ ? linear : linear - mix.loss;
    return mix;
  }

  // For the square loss, steps that need only the Gram matrix. It has half the errors' digits, so
  // they prove nothing, and stop while it can still be trusted.
  void approach() {
    const Block<const double> gram{gram_.data(), n_, n_, n_};
    for (Index i = 0; i < n_; ++i) {
      for (Index j = 0; j < i; ++j) gram_[i * n_ + j] = gram_[j * n_ + i];
    }
    const double rounding = 1e-13 * survey(gram_).most;
    for (int steps = 0; steps < most_steps; ++steps) {
      heed_interrupt();
      mu_ = next_mu();
      products_.dot_rows(gram, 0, weights_.value.data(), gradient_.data(), nullptr);
      const double level = dot(weights_.value, gradient_);
      if (!(level - survey(gradient_).least > tolerance * level / 4 + rounding)) return;
      step();
    }
  }

  // Must follow `certify`.
  void step() {
    add_scaled(gradient_, 1, gradient_drift_, gradient_);
    find_weights_change();
    if (slopes_) find_slopes_change();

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
  [[nodiscard]] double next_mu() const {
    double products = 0;
    for (const Pairs* pairs : {&weights_, &above_, &below_}) {
      products += dot(pairs->value, pairs->multiplier);
    }
    // A long last step shows that the path is easy to follow here.
    const double centring = std::clamp((1 - length_) * (1 - length_), 0.1, 0.5);
    return centring * products / static_cast<double>(n_ + 2 * above_.value.size());
  }

  // Every pass over the errors comes through here, by bands of rounds that stay in the cache.
  template <class Visit>
  void in_bands(const Visit& visit) const {
    for (Index start = 0; start < errors_.rows; start += band_size) {
      heed_interrupt();
      visit(Range{start, std::min(band_size, errors_.rows - start)});
    }
  }

  void apply(Range band, In weights) {
    products_.dot_rows(errors_.rows_in(band), 0, weights.data(), &mixed_[band.start], nullptr);
  }

  void add_product(Range band, In slopes, Out total) {
    products_.add_rows(errors_.rows_in(band), 0, &slopes[band.start], share_.data(), nullptr);
    add_scaled(total, 1, share_, total);
  }

  // The band's share of E' diag(curvature) E, in panels that cover little above the diagonal.
  void add_to_gram(Range band) {
    const Block<const double> errors = errors_.rows_in(band);
    const Block<double> weighted{weighted_.data(), band.size, n_, n_};
    for (Index t = 0; t < band.size; ++t) {
      const double weight = -curvature_[band.start + t];
      std::transform(errors.row(t), errors.row(t) + n_, weighted.row(t),
                     [=](double error) { return weight * error; });
    }
    const Block<double> gram{gram_.data(), n_, n_, n_};
    constexpr Index panel_size = 36;
    for (Index start = 0; start < n_; start += panel_size) {
      const Range panel{start, std::min(panel_size, n_ - start)};
      const Range right{start, n_ - start};
      products_.subtract_product(gram.rows_in(panel).columns_in(right), errors.columns_in(panel),
                                 true, weighted.columns_in(right).read_only());
    }
  }

  // Newton's model of the change in a slope is drift + curvature * (change in the error). The
  // drift is kept in `below_.multiplier_change`, which is that change once it is complete.
  void linearize_slopes(Range band) {
    Vector& drift = below_.multiplier_change;
    for (Index t = band.start; t < band.start + band.size; ++t) {
      const double up = 1 / above_.multiplier[t];
      const double down = 1 / below_.multiplier[t];
      curvature_[t] = 1 / (above_.value[t] * up + below_.value[t] * down);
      drift[t] = curvature_[t] * (mixed_[t] - mu_ * (up - down));
    }
    add_product(band, drift, gradient_drift_);
    add_to_gram(band);
  }

  void find_weights_change() {
    const Vector& w = weights_.value;
    const Vector& z = weights_.multiplier;
    Vector& change = weights_.change;
    CholeskyFactor system;
    system.assign(gram_, n_);
    // Taking off an estimate of nu keeps the right side small, and the step accurate.
    const double nu = dot(w, gradient_);
    for (Index i = 0; i < n_; ++i) {
      system(i, i) += z[i] / w[i];
      change[i] = mu_ / w[i] - (gradient_[i] - nu);
    }
    system.factor(heed_interrupt, 1e-14);
    system.solve(change);
    Vector per_nu(n_, 1);
    system.solve(per_nu);
    add_scaled(change, -sum(change) / sum(per_nu), per_nu, change);
    for (Index i = 0; i < n_; ++i) {
      weights_.multiplier_change[i] = Pairs::partner_change(mu_, w[i], change[i], z[i]);
    }
  }

  void find_slopes_change() {
    in_bands([&](Range band) { apply(band, weights_.change); });
    for (Index t = 0; t < u_.size(); ++t) {
      below_.multiplier_change[t] += curvature_[t] * mixed_[t];
      above_.multiplier_change[t] = -below_.multiplier_change[t];
      for (Pairs* side : {&above_, &below_}) {
        side->change[t] = Pairs::partner_change(mu_, side->multiplier[t],
                                                side->multiplier_change[t], side->value[t]);
      }
    }
  }

  const ProductKernels& products_ = kernels<ProductKernels>();
  Block<const double> errors_;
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
  Vector gradient_drift_;
  Vector share_;
  Vector weighted_;
  Vector gram_;  // its upper triangle
  double mu_ = 0;
  double length_ = 1;
};

}  // namespace

double mean_loss(const ForecastLoss& loss, In errors) {
  heed_interrupt();
  double total = 0;
  for (const double error : errors) total += loss(error);
  return total / static_cast<double>(errors.size());
}

FixedMix best_mix(Errors errors, const ForecastLoss& loss) {
  const Out values(errors.data, errors.rows * errors.columns);
  const double unit = norm(values) / std::sqrt(static_cast<double>(values.size()));
  heed_interrupt();
  if (unit > 0) {
    for (double& error : values) error /= unit;
  }
  MixSearch method(errors.read_only(), loss);
  if (!loss.slopes()) method.approach();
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
