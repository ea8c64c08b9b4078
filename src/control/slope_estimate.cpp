#include "control/slope_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "control/parameter_units.hpp"
#include "core/random.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// With noise, further probes go to repeating these directions.
constexpr Index most_explored = 6;
// Before the verdict "converges", which speaks of every direction.
constexpr Index least_probes = 3;
constexpr double roughness = 1e-6;

Vector random_direction(Index n, Index k) {
  Vector direction(n);
  for (Index i = 0; i < n; ++i) direction[i] = 1e-6 * (uniform(k, i) - 0.5);
  return direction;
}

// One in which no parameter is nearly still.
Vector even_direction(Index n, Index k) {
  Vector direction = random_direction(n, k);
  for (double& entry : direction) entry += std::copysign(1e-6, entry);
  return direction;
}

bool is_clear(const Stability& found) {
  return found.doubt < 0.2 * std::min(found.margin(), 0.5 * std::abs(found.eigenvalues[0]) + 0.1);
}

}  // namespace

double SlopeEstimate::error_of(const Sample& sample) const {
  return std::sqrt(sample.variance + center_.variance) +
         (exact_ ? 1e-12 : roughness) * fineness_ * norm(center_.x);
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

void SlopeEstimate::rescale(bool spanned) {
  const Index n = center_.x.size();
  Vector sizes(n);
  for (Index i = 0; i < n; ++i) {
    sizes[i] = std::abs(center_.x[i]);
    // A parameter that ends near 0 shows its scale by what it has been fitted to.
    double farthest = sizes[i];
    for (const Sample& sample : offered_)
      farthest = std::max(farthest, std::abs(sample.x[i] + sample.r[i]));
    sizes[i] = std::max(sizes[i], std::min(farthest, 1.0));
    if (noise_ == 0 && sizes[i] < 100 * std::abs(center_.r[i])) sizes[i] = 0;
  }
  // The noise is known only in all, so no parameter can be probed more finely than that.
  const double least = noise_ / std::sqrt(static_cast<double>(n));
  for (double& size : sizes) {
    resolved_ = resolved_ && !(size > 0 && size < 0.1 * least);
    size = std::max(size, 30 * noise_);
  }
  // Within a subspace, units that differ by chance would distort the eigenvalues.
  units_ = parameter_units(sizes, spanned ? 10 : 1000);
  const double finest = survey(units_).least;
  noise_ /= finest;
  const auto convert = [&](Sample& sample) {
    for (Index i = 0; i < n; ++i) {
      sample.x[i] /= units_[i];
      sample.r[i] /= units_[i];
    }
    sample.variance /= finest * finest;
  };
  convert(center_);
  for (Sample& sample : offered_) convert(sample);
}

// A fit in double precision that has come this close is not as rough as was assumed.
void SlopeEstimate::trust_digits_reached() {
  bool single = true;
  for (Index i = 0; i < center_.x.size(); ++i) {
    const double refit = center_.x[i] + center_.r[i];
    single = single && std::abs(refit) < 1e38 &&
             std::abs(refit - static_cast<float>(refit)) <= 1e-15 * std::abs(refit);
  }
  const double reached = 100 * norm(center_.r) / (roughness * norm(center_.x));
  if (!single && reached < 1) fineness_ = std::max(reached, 1e-6);
}

// What a probe in a new direction shows beyond the slope counts against every direction.
void SlopeEstimate::cross_check(Prober& prober, double length) {
  const Index n = center_.x.size();
  Sample found = sample_along(prober, even_direction(n, n + 1), length, 1);
  add_scaled(found.x, -1, center_.x, found.x);
  add_scaled(found.r, -1, center_.r, found.r);
  for (Index j = 0; j < n; ++j)
    add_scaled(found.r, -dot(directions_[j], found.x), images_[j], found.r);
  const double miss = norm(found.r) / length;
  resolved_ = resolved_ && miss < infinity;
  for (double& error : errors_) error = std::max(error, resolved_ ? 2 * miss : 0);
}

// Repeats go to either side in turn, so that the bend of T cancels.
SlopeEstimate::Sample SlopeEstimate::sample_along(Prober& prober, In direction, double length,
                                                  Index repeats) const {
  const Index n = direction.size();
  const double step = length / norm(direction);
  Sample mean{center_.x, center_.r, noise_ * noise_ / static_cast<double>(repeats)};
  Vector point(n);
  Vector image(n);
  prober.left -= repeats;
  for (Index repeat = 0; repeat < repeats; ++repeat) {
    const double side = repeat % 2 == 0 ? 1 : -1;
    const double weight = side / static_cast<double>(repeats);
    for (Index i = 0; i < n; ++i)
      image[i] = (center_.x[i] + side * step * direction[i]) * units_[i];
    prober.over.project(image, point);
    prober.probe(point, image);
    for (Index i = 0; i < n; ++i) {
      mean.x[i] += weight * (point[i] / units_[i] - center_.x[i]);
      mean.r[i] += weight * ((image[i] - point[i]) / units_[i] - center_.r[i]);
    }
  }
  return mean;
}

// This length balances the error of a refit against that of a secant. Whatever has kept the
// residual from 0 counts as error too.
double SlopeEstimate::probe_length(double bend, double noise) const {
  return std::sqrt(bend * std::max({noise, norm(center_.r), (exact_ ? 1e-10 : roughness) * bend}));
}

// The size of x only guesses at where T bends: a parameter may be a large offset plus a small part.
SlopeEstimate::Sample SlopeEstimate::calibrate(Prober& prober, double& bend) {
  const Vector direction = even_direction(center_.x.size(), 0);
  const auto slope_of = [&](const Sample& sample, double length) {
    Vector slope(direction.size());
    for (Index i = 0; i < slope.size(); ++i) {
      slope[i] = ((sample.x[i] - center_.x[i]) + (sample.r[i] - center_.r[i])) / length;
    }
    return slope;
  };
  const double longest = probe_length(bend, 0);
  Sample first = sample_along(prober, direction, longest, 1);
  Sample coarse = first;
  double share = 1;
  for (int k = 0; k < 8 && prober.left > 0; ++k, share /= 10) {
    Sample fine = sample_along(prober, direction, share * longest / 10, 1);
    const Vector far = slope_of(coarse, share * longest);
    const Vector near = slope_of(fine, share * longest / 10);
    const double change = std::sqrt(squared_distance(far, near));
    // A fit that does not stir at all has come to the end of its digits.
    if (norm(near) < 1e-6 && !(norm(far) < 0.01)) break;
    if (change < 0.02 * norm(near) || (change < 0.01 && norm(near) < 2 * norm(far) + 1e-9)) {
      const bool bent = change > 0.005 * norm(near);
      fineness_ = bent ? share / 10 : share;
      bend *= fineness_;
      return bent ? fine : coarse;
    }
    coarse = std::move(fine);
    // With many parameters, the few probes are better spent on directions.
    if (k > 0 && prober.left <= least_probes) break;
  }
  resolved_ = false;
  return first;
}

void SlopeEstimate::measure(Prober& prober, Vector direction, double length, Index repeats) {
  for (const Vector& known : directions_) {
    add_scaled(direction, -dot(known, direction), known, direction);
  }
  if (!(norm(direction) > 0 && norm(direction) < infinity)) return;
  add(sample_along(prober, direction, length, repeats), infinity, 2 * steepest());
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

void SlopeEstimate::begin(Prober& prober, double& bend, bool calibrated) {
  std::optional<Sample> first;
  if (calibrated) first = calibrate(prober, bend);
  // The points played stand in for probes only where there are too few of those.
  if (!first || prober.left < center_.x.size()) {
    for (const Sample& sample : offered_) add(sample, bend, 0.01);
  }
  if (first) add(*first, infinity, 2 * steepest());
}

// The first probe goes in a random direction, since the points played may never have stirred the
// unstable one. Later ones go where the verdict is least explained, and once it is clear, where the
// last probe was sent.
std::optional<SlopeEstimate::Judgement> SlopeEstimate::explore(Prober& prober, double bend) {
  const Index n = center_.x.size();
  const Index probes = prober.left;
  const bool calibrated = !exact_ && noise_ == 0 && probes > 1;
  begin(prober, bend, calibrated);

  const Index repeats = noise_ > 0 ? std::max<Index>(1, probes / std::min(n, most_explored)) : 1;
  const double noise = noise_ / std::sqrt(static_cast<double>(repeats));
  const double length = probe_length(bend, noise);
  for (Index k = calibrated ? 1 : 0; k < probes && prober.left >= repeats && directions_.size() < n;
       ++k) {
    Vector direction = random_direction(n, k);
    if (std::optional<Judgement> found = k > 0 ? judge() : std::nullopt) {
      const bool clear = is_clear(found->stability);
      const bool converges = found->stability.verdict == Stability::Verdict::converges;
      if (clear && exact_ && (!converges || k >= least_probes)) return found;
      add_scaled(direction, 1, clear ? images_.back() : found->unexplained, direction);
    }
    // Where T is steep it bends sooner, and a shorter probe stands out of the noise as well.
    const double shorter = noise > 0 ? std::max(length, 4 * noise) / steepest() : length;
    measure(prober, std::move(direction), shorter, repeats);
  }
  if (calibrated && n > 1 && directions_.size() == n && prober.left > 0)
    cross_check(prober, length);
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
  if (probes == 0 && !exact_ && noise_ == 0) trust_digits_reached();
  rescale(noise_ == 0 && !exact_ && probes > center_.x.size());
  const auto distance = [&](const Sample& sample) {
    return std::sqrt(squared_distance(sample.x, center_.x));
  };
  double bend = norm(center_.x);
  for (const Sample& sample : offered_) bend = std::max(bend, std::min(1.0, distance(sample)));
  if (!(bend > 0)) bend = 1;
  std::stable_sort(offered_.begin(), offered_.end(),
                   [&](const Sample& a, const Sample& b) { return distance(a) < distance(b); });
  Prober prober{over, probe, probes};
  const std::optional<Judgement> found = explore(prober, bend);
  if (!found || !(found->stability.doubt < infinity)) return std::nullopt;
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
  found.complete = resolved_ && count == center_.x.size();
  for (const Eigenpair& pair : pairs) {
    if (!found.complete || found.verdict == Stability::Verdict::leaves) break;
    found.complete = pair.value.real() + 2 * doubt_about(pair, unexplained) < 1;
  }
  for (const Eigenpair& pair : pairs) {
    if (pair.value == found.deciding()) found.doubt = doubt_about(pair, unexplained);
  }
  return Judgement{std::move(found), std::move(unexplained)};
}

}  // namespace poise
