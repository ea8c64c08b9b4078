#include "control/slope_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "control/parameter_units.hpp"
#include "core/random.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// With noise, further probes go to repeating these directions.
constexpr Index most_explored = 12;
constexpr Index few_parameters = 4;
constexpr double six_digits = 1e-6;
constexpr double eight_digits = 1e-8;

// A random one in which no parameter is nearly still.
Vector even_direction(Index n, Index k) {
  Vector direction(n);
  for (Index i = 0; i < n; ++i) {
    const double draw = uniform(k, i) - 0.5;
    direction[i] = 2 * draw + std::copysign(0.5, draw);
  }
  return direction;
}

double distance(In a, In b) { return std::sqrt(squared_distance(a, b)); }

}  // namespace

bool SlopeEstimate::add(const Sample& sample, double error, double worst) {
  Vector direction(sample.x.size());
  Vector image(sample.x.size());
  add_scaled(sample.x, -1, center_.x, direction);
  add_scaled(sample.r, -1, center_.r, image);
  const Index count = slope_.directions.size();
  for (Index j = 0; j < count; ++j) {
    const double share = dot(slope_.directions[j], direction);
    add_scaled(direction, -share, slope_.directions[j], direction);
    add_scaled(image, -share, slope_.images[j], image);
    error = std::hypot(error, share * slope_.errors[j]);
  }
  const double length = norm(direction);
  if (!(error < worst * length) || !all_finite(image) || count == image.size()) return false;
  scale(1 / length, direction, direction);
  scale(1 / length, image, image);
  slope_.directions.push_back(std::move(direction));
  slope_.images.push_back(std::move(image));
  slope_.errors.push_back(error / length);
  return true;
}

bool SlopeEstimate::add_probe(const Prober& prober, const Sample& sample) {
  const double noise =
      std::sqrt(sample.variance + (prober.repeats % 2 == 1 ? center_.variance : 0));
  return add(sample, noise + prober.error * prober.length, 2 * steepest());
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

// The error of a refit. A fit in double precision that has come very close has more than six
// digits.
double SlopeEstimate::roughness() const {
  bool single = true;
  for (Index i = 0; i < center_.x.size(); ++i) {
    const double refit = (center_.x[i] + center_.r[i]) * units_[i];
    single = single && std::abs(refit) < 1e38 &&
             std::abs(refit - static_cast<float>(refit)) <= 1e-15 * std::abs(refit);
  }
  const double most = six_digits * norm(center_.x);
  return single || noise_ > 0 ? most : std::clamp(100 * norm(center_.r), 1e-6 * most, most);
}

// Repeats go to either side in turn, so that the bend of T cancels. What the two sides have in
// common beyond the noise shows how bent it is, and counts as variance.
SlopeEstimate::Sample SlopeEstimate::sample_along(Prober& prober, In direction,
                                                  double length) const {
  const Index n = direction.size();
  const double step = length / norm(direction);
  const double share = 1 / static_cast<double>(prober.repeats);
  Sample mean{center_.x, center_.r, noise_ * noise_ * share};
  Vector point(n);
  Vector image(n);
  Vector common(n);
  double squares = 0;
  prober.left -= prober.repeats;
  for (Index repeat = 0; repeat < prober.repeats; ++repeat) {
    const double side = repeat % 2 == 0 ? 1 : -1;
    for (Index i = 0; i < n; ++i)
      image[i] = (center_.x[i] + side * step * direction[i]) * units_[i];
    prober.over.project(image, point);
    // A probe that would leave the set is reflected into it.
    double outside = 0;
    for (Index i = 0; i < n; ++i) {
      outside += std::pow((image[i] - point[i]) / units_[i], 2);
      if (prober.repeats == 1) image[i] += 2 * (point[i] - image[i]);
    }
    prober.deflected = prober.deflected || outside > 1e-4 * length * length;
    if (outside > 0) prober.over.project(image, point);
    prober.probe(point, image);
    for (Index i = 0; i < n; ++i) {
      const double change = share * ((image[i] - point[i]) / units_[i] - center_.r[i]);
      mean.x[i] += side * share * (point[i] / units_[i] - center_.x[i]);
      mean.r[i] += side * change;
      common[i] += change;
      squares += change * change;
    }
  }
  if (prober.repeats > 2) {
    // Noise that comes in rare jolts may be far larger here than it was when it was measured.
    const double explained = share * (squared_distance(mean.r, center_.r) + dot(common, common));
    mean.variance = std::max(mean.variance, (squares - explained) / (1 - 2 * share));
  }
  if (prober.repeats > 1 && !prober.deflected) {
    mean.variance += std::max(0.0, dot(common, common) - 4 * (mean.variance + center_.variance));
  }
  return mean;
}

// The size of x only guesses at where T bends: a parameter may be a large offset plus a small part.
SlopeEstimate::Sample SlopeEstimate::calibrate(Prober& prober, const Vector& direction) {
  const auto slope_of = [&](const Sample& sample, double length) {
    Vector slope(direction.size());
    for (Index i = 0; i < slope.size(); ++i) {
      slope[i] = ((sample.x[i] - center_.x[i]) + (sample.r[i] - center_.r[i])) / length;
    }
    return slope;
  };
  double length = prober.length;
  Sample best = sample_along(prober, direction, length);
  Sample coarse = best;
  std::optional<double> least;
  for (int k = 0; k < 8 && prober.left > 0; ++k, length /= 10) {
    Sample fine = sample_along(prober, direction, length / 10);
    const Vector far = slope_of(coarse, length);
    const Vector near = slope_of(fine, length / 10);
    const double change = distance(far, near);
    // A later direction may move one parameter by the whole length.
    const double error = 2 * std::sqrt(direction.size()) * change + 1e-9;
    // A fit that does not stir at all has come to the end of its digits.
    if ((norm(near) < 1e-6 && !(norm(far) < 0.01)) || (least && !(error < *least))) break;
    if (change < 0.02 * norm(near) || (change < 0.01 && norm(near) < 2 * norm(far) + 1e-9)) {
      least = prober.error = error;
      prober.length = length;
      best = coarse;
      if (error < 0.01 * std::max(1.0, norm(near))) break;
    }
    coarse = std::move(fine);
  }
  resolved_ = resolved_ && least;
  return best;
}

double SlopeEstimate::steepest() const {
  double most = 1;
  for (Index j = 0; j < slope_.images.size(); ++j) {
    most = std::max(most, norm(slope_.images[j]) - slope_.errors[j]);
  }
  for (const Sample& sample : offered_) {
    const double error =
        std::sqrt(sample.variance + center_.variance) + six_digits * norm(center_.x);
    const double length = distance(sample.x, center_.x);
    if (length > 0) most = std::max(most, (distance(sample.r, center_.r) - 2 * error) / length);
  }
  return most;
}

// Chooses the probes' length, and makes the first.
void SlopeEstimate::begin(Prober& prober) {
  const Index n = center_.x.size();
  if (noise_ > 0)
    prober.repeats = std::max<Index>(1, prober.left / std::min(n, most_explored) / 2 * 2);
  const double noise = noise_ / std::sqrt(prober.repeats);
  // This balances the error of a refit against that of a secant. Whatever has kept the residual
  // from 0 counts as error too.
  const bool precise = roughness() < six_digits * norm(center_.x) && norm(center_.r) > 0;
  const double digits = precise ? eight_digits : six_digits;
  prober.length = std::sqrt(bend_ * std::max({noise, norm(center_.r), digits * bend_}));
  // Where T is steep it bends sooner, and a shorter probe stands out of the noise as well.
  if (noise > 0) prober.length = std::max(prober.length, 4 * noise) / steepest();
  const Vector direction = even_direction(n, 0);
  add_probe(prober, noise > 0 ? sample_along(prober, direction, prober.length)
                              : calibrate(prober, direction));
}

// The last image outside the directions so far, and a trace of a random one in case that is 0.
Vector SlopeEstimate::leftover(Index k) const {
  Vector direction = slope_.images.back();
  add_scaled(direction, 1e-9, even_direction(direction.size(), k), direction);
  for (int pass = 0; pass < 2; ++pass) {
    for (const Vector& known : slope_.directions) {
      add_scaled(direction, -dot(known, direction), known, direction);
    }
  }
  return direction;
}

Stability SlopeEstimate::by_probes(Prober& prober) {
  const Index n = center_.x.size();
  begin(prober);
  if (slope_.images.empty()) return {};
  // Long vectors would fill the memory.
  const Index most = std::min(n, std::max<Index>(most_explored, (1U << 20U) / n));
  double log_leftovers = 0;
  // At the edge of the set, T's own image of a direction is one that stays inside.
  if (std::exchange(prober.deflected, false) && n > 1 && prober.left >= prober.repeats) {
    Vector inside(n);
    add_scaled(slope_.images[0], 1, slope_.directions[0], inside);
    log_leftovers = std::log(std::max(norm(inside), 1e-9));
    if (norm(inside) > 1e-9) {
      slope_ = {};
      if (!add_probe(prober, sample_along(prober, inside, prober.length))) return {};
    }
  }
  for (Index k = 1, next_look = 1;; ++k) {
    const Vector direction = leftover(k);
    log_leftovers = prober.deflected ? infinity : log_leftovers + std::log(norm(direction));
    slope_.log_leftovers = log_leftovers;
    const bool last = slope_.directions.size() >= most || prober.left < prober.repeats;
    // With few parameters, all the eigenvalues are worth their refits.
    if (last || (k >= next_look && n > few_parameters)) {
      Stability found = judge(slope_);
      if (last || found.verdict != Stability::Verdict::unknown) return found;
      next_look = k + 1 + k / 12;
    }
    if (!add_probe(prober, sample_along(prober, direction, prober.length))) return judge(slope_);
  }
}

void SlopeEstimate::add_secants(double curvature, double worst) {
  const double rough = roughness();
  for (const Sample& sample : offered_) {
    const double bent = curvature * squared_distance(sample.x, center_.x);
    add(sample, std::sqrt(sample.variance + center_.variance) + rough + bent, worst);
  }
}

// If there are more points than directions, the others show how far T is from linear.
std::optional<double> SlopeEstimate::measured_curvature() {
  const Index n = center_.x.size();
  slope_ = {};
  std::optional<double> most;
  Vector step(n);
  Vector miss(n);
  for (const Sample& sample : offered_) {
    const double error = std::sqrt(sample.variance + center_.variance) + roughness();
    add_scaled(sample.x, -1, center_.x, step);
    if (add(sample, error, 0.1) || slope_.images.size() < n || !(error < 0.1 * norm(step)))
      continue;
    add_scaled(sample.r, -1, center_.r, miss);
    for (Index j = 0; j < n; ++j)
      add_scaled(miss, -dot(slope_.directions[j], step), slope_.images[j], miss);
    most = std::max(most.value_or(0), 10 * norm(miss) / dot(step, step));
  }
  slope_ = {};
  return most;
}

// With few parameters, the points played show how bent T is, and most of its slope. Probes go only
// to the directions that they leave open.
Stability SlopeEstimate::by_secants_and_probes(Prober& prober) {
  constexpr double worst = 0.05;
  const Index n = center_.x.size();
  const std::optional<double> curvature = measured_curvature();
  if (curvature) add_secants(*curvature, worst);
  const double length = std::sqrt(roughness() / std::max(curvature.value_or(0), 1 / bend_));
  for (Index k = slope_.directions.size(); k > 0 && k < n && prober.left > 0; ++k) {
    const Sample sample = sample_along(prober, leftover(k), length);
    if (prober.deflected || !add(sample, 2 * roughness(), worst)) break;
  }
  prober.deflected = false;
  const MeasuredSlope slope = std::exchange(slope_, {});
  return slope.directions.size() == n ? judge(slope) : Stability();
}

// Ever longer secants stand in for the slope.
Stability SlopeEstimate::by_secants() {
  const double curvature = std::min(measured_curvature().value_or(infinity), 1 / bend_);
  Stability found;
  for (const double worst : {0.01, 0.03, 0.1, 0.3}) {
    add_secants(curvature, worst);
    found = judge(slope_);
    if (found.verdict != Stability::Verdict::unknown) break;
  }
  return found;
}

Stability SlopeEstimate::stability(const Set& over, const Settle::Probe& probe, Index probes) {
  if (noise_ <= faint_noise * norm(center_.x)) noise_ = 0;
  rescale(noise_ == 0 && probes > center_.x.size());
  bend_ = norm(center_.x);
  for (const Sample& sample : offered_) {
    bend_ = std::max(bend_, std::min(1.0, distance(sample.x, center_.x)));
  }
  if (!(bend_ > 0)) bend_ = 1;
  std::ranges::stable_sort(
      offered_, {}, [&](const Sample& other) { return squared_distance(other.x, center_.x); });
  Prober prober{over, probe, probes};
  Stability found;
  if (probes > 1 && noise_ == 0 && center_.x.size() <= few_parameters) {
    found = by_secants_and_probes(prober);
  }
  if (found.verdict == Stability::Verdict::unknown) {
    found = prober.left > 1 ? by_probes(prober) : by_secants();
  }
  if (!resolved_) found.withdraw();
  return found;
}

}  // namespace poise
