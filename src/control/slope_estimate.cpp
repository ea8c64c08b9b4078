#include "control/slope_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// With noise, further probes go to repeating these directions.
constexpr Index most_explored = 6;
// Before the verdict "converges", which speaks of every direction.
constexpr Index least_probes = 3;
constexpr double roughness = 1e-6;

bool is_clear(const Stability& found) {
  return found.doubt < 0.2 * std::min(found.margin(), 0.5 * std::abs(found.eigenvalues[0]) + 0.1);
}

}  // namespace

double SlopeEstimate::error_of(const Sample& sample) const {
  return std::sqrt(sample.variance + center_.variance) +
         (exact_ ? 1e-12 : roughness) * norm(center_.x);
}

bool SlopeEstimate::add(const Sample& sample, double bend, double worst) {
  Vector direction(sample.x.size());
  Vector image(sample.x.size());
  add_scaled(sample.x, -1, center_.x, direction);
  add_scaled(sample.r, -1, center_.r, image);
  double error = error_of(sample) + dot(direction, direction) / bend;
  for (Index j = 0; j < directions_.size(); ++j) {
    const double share = dot(directions_[j], direction);
    add_scaled(direction, -share, directions_[j], direction);
    add_scaled(image, -share, images_[j], image);
    error = std::hypot(error, share * errors_[j]);
  }
  const double length = norm(direction);
  if (!(error < worst * length) || !all_finite(image) || directions_.size() == image.size()) {
    return false;
  }
  scale(1 / length, direction, direction);
  scale(1 / length, image, image);
  directions_.push_back(std::move(direction));
  images_.push_back(std::move(image));
  errors_.push_back(error / length);
  return true;
}

void SlopeEstimate::measure(const Prober& prober, Vector direction) {
  const Index n = direction.size();
  for (const Vector& known : directions_) {
    add_scaled(direction, -dot(known, direction), known, direction);
  }
  const double length = norm(direction);
  if (!(length > 0 && length < infinity)) return;
  // Repeats go to either side in turn, so that the bend of T cancels.
  Vector x(center_.x.begin(), center_.x.end());
  Vector r(center_.r.begin(), center_.r.end());
  Vector point(n);
  Vector change(n);
  for (Index repeat = 0; repeat < prober.repeats; ++repeat) {
    const double side = repeat % 2 == 0 ? 1 : -1;
    const double weight = side / static_cast<double>(prober.repeats);
    add_scaled(center_.x, side * prober.length / length, direction, change);
    prober.over.project(change, point);
    prober.probe(point, change);
    add_scaled(change, -1, point, change);
    add_scaled(change, -1, center_.r, change);
    add_scaled(r, weight, change, r);
    add_scaled(point, -1, center_.x, change);
    add_scaled(x, weight, change, x);
  }
  add({x, r, noise_ * noise_ / static_cast<double>(prober.repeats)}, infinity, 2 * steepest());
}

double SlopeEstimate::steepest() const {
  double most = 1;
  for (Index j = 0; j < images_.size(); ++j) most = std::max(most, norm(images_[j]) - errors_[j]);
  for (const Sample& sample : offered_) {
    const double change = std::sqrt(squared_distance(sample.r, center_.r)) - 2 * error_of(sample);
    const double length = std::sqrt(squared_distance(sample.x, center_.x));
    if (length > 0) most = std::max(most, change / length);
  }
  return most;
}

// The first probe goes in a random direction, since the points played may never have stirred the
// unstable one. Later ones go where the verdict is least explained, and once it is clear, where the
// last probe was sent.
std::optional<SlopeEstimate::Judgement> SlopeEstimate::explore(const Set& over,
                                                               const Settle::Probe& probe,
                                                               Index probes, double bend) {
  const Index n = center_.x.size();
  const Index repeats = noise_ > 0 ? std::max<Index>(1, probes / std::min(n, most_explored)) : 1;
  const double noise = noise_ / std::sqrt(static_cast<double>(repeats));
  // This length balances the error of a refit against that of a secant. Whatever has kept the
  // residual from 0 counts as error too.
  const double length =
      std::sqrt(bend * std::max({noise, norm(center_.r), (exact_ ? 1e-10 : roughness) * bend}));
  for (Index k = 0; k < probes / repeats && directions_.size() < n; ++k) {
    Vector direction(n);
    for (Index i = 0; i < n; ++i) direction[i] = 1e-6 * (uniform(k, i) - 0.5);
    if (std::optional<Judgement> found = k > 0 ? judge() : std::nullopt) {
      const bool clear = is_clear(found->stability);
      const bool converges = found->stability.verdict == Stability::Verdict::converges;
      if (clear && exact_ && (!converges || k >= least_probes)) return found;
      add_scaled(direction, 1, clear ? images_.back() : found->unexplained, direction);
    }
    // Where T is steep it bends sooner, and a shorter probe stands out of the noise as well.
    const double shorter = noise > 0 ? std::max(length, 4 * noise) / steepest() : length;
    measure({over, probe, shorter, repeats}, std::move(direction));
  }
  return conclude(bend, probes > 0);
}

// With nothing better, ever longer secants stand in for the slope.
std::optional<SlopeEstimate::Judgement> SlopeEstimate::conclude(double bend, bool probed) {
  std::optional<Judgement> found = judge();
  for (const double worst : {0.03, 0.1, 0.3}) {
    if (found && (probed || is_clear(found->stability))) break;
    for (const Sample& sample : offered_) add(sample, bend, worst);
    found = judge();
  }
  if (found) return found;
  for (const Sample& sample : offered_) add(sample, infinity, 0.1);
  return judge();
}

std::optional<Stability> SlopeEstimate::stability(const Set& over, const Settle::Probe& probe,
                                                  Index probes) {
  const auto distance = [&](const Sample& sample) {
    return std::sqrt(squared_distance(sample.x, center_.x));
  };
  double bend = norm(center_.x);
  for (const Sample& sample : offered_) bend = std::max(bend, std::min(1.0, distance(sample)));
  if (!(bend > 0)) bend = 1;
  std::stable_sort(offered_.begin(), offered_.end(),
                   [&](const Sample& a, const Sample& b) { return distance(a) < distance(b); });
  for (const Sample& sample : offered_) add(sample, bend, 0.01);
  const std::optional<Judgement> found = explore(over, probe, probes, bend);
  if (!found) return std::nullopt;
  Stability verdict = found->stability;
  if (verdict.damping && verdict.damping_limit) {
    // Advice errs on the safe side: noisy probes can miss the steepest direction.
    const double reach = std::abs(1.0 - verdict.deciding());
    double limit = *verdict.damping_limit * reach / (reach + verdict.doubt);
    if (noise_ > 0 && center_.x.size() > 1) limit = std::min(limit, 1.3 / steepest());
    verdict.damping_limit = limit;
    verdict.damping = std::min(*verdict.damping, 0.8 * limit);
  }
  return verdict;
}

// What the pair leaves unexplained, in all the coordinates, and what the images' errors add.
double SlopeEstimate::doubt_about(const Eigenpair& pair, Vector& unexplained) const {
  Vector real(center_.x.size());
  Vector imaginary(real.size());
  double error = 0;
  for (Index j = 0; j < directions_.size(); ++j) {
    const std::complex<double> share = pair.vector[j];
    const std::complex<double> explained = (pair.value - 1.0) * share;
    add_scaled(real, share.real(), images_[j], real);
    add_scaled(real, -explained.real(), directions_[j], real);
    add_scaled(imaginary, share.imag(), images_[j], imaginary);
    add_scaled(imaginary, -explained.imag(), directions_[j], imaginary);
    error += std::norm(share) * errors_[j] * errors_[j];
  }
  const double doubt = std::sqrt(dot(real, real) + dot(imaginary, imaginary) + error);
  unexplained = std::move(dot(imaginary, imaginary) > dot(real, real) ? imaginary : real);
  return doubt;
}

std::optional<SlopeEstimate::Judgement> SlopeEstimate::judge() const {
  const Index count = directions_.size();
  if (count == 0) return std::nullopt;
  Vector slope(count * count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < count; ++j) slope[i * count + j] = dot(directions_[i], images_[j]);
    slope[i * count + i] += 1;
  }
  const std::vector<Eigenpair> pairs = eigenpairs(slope, count);
  if (pairs.empty()) return std::nullopt;

  // Within a subspace, a slope that is not symmetric shows eigenvalues that it does not have. So
  // one beyond 1 must be beyond doubt, or else the largest, to overrule the others.
  double largest = 0;
  for (const Eigenpair& pair : pairs) largest = std::max(largest, std::norm(pair.value));
  std::vector<std::complex<double>> values;
  Vector unexplained;
  for (const Eigenpair& pair : pairs) {
    const double excess = pair.value.real() - 1;
    if (excess < 0 || std::norm(pair.value) == largest || doubt_about(pair, unexplained) < excess) {
      values.push_back(pair.value);
    }
  }
  Stability found = Stability::from(std::move(values));
  for (const Eigenpair& pair : pairs) {
    if (pair.value == found.deciding()) found.doubt = doubt_about(pair, unexplained);
  }
  return Judgement{std::move(found), std::move(unexplained)};
}

}  // namespace poise
