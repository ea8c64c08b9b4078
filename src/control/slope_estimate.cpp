#include "control/slope_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "control/eigenvalues.hpp"
#include "core/random.hpp"
#include "core/vectors.hpp"

namespace poise {

double SlopeEstimate::error_of(const Sample& sample) const {
  return std::sqrt(sample.variance + center_.variance) + 1e-12 * norm(center_.x);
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

// The first probe goes in a random direction, since the points played may never have stirred the
// unstable one. Each later probe goes where the one before was sent.
void SlopeEstimate::explore(const Set& over, const Settle::Probe& probe, Index probes,
                            double bend) {
  const Index n = center_.x.size();
  // This length balances the error of a refit against that of a secant. Whatever has kept the
  // residual from 0 counts as error too.
  const double length = std::sqrt(bend * std::max({noise_, norm(center_.r), 1e-10 * bend}));
  Vector direction(n);
  Vector x(n);
  Vector r(n);
  for (Index k = 0; k < probes && directions_.size() < n; ++k) {
    for (Index i = 0; i < n; ++i) direction[i] = normal(k, i);
    if (k > 0 && !images_.empty()) add_scaled(images_.back(), 1e-6, direction, direction);
    for (const Vector& known : directions_) {
      add_scaled(direction, -dot(known, direction), known, direction);
    }
    add_scaled(center_.x, length / norm(direction), direction, direction);
    over.project(direction, x);
    probe(x, r);
    add_scaled(r, -1, x, r);
    add({x, r, noise_ * noise_}, infinity, 0.5);
  }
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
  explore(over, probe, probes, bend);
  // With nothing better, long secants stand in for the slope.
  if (directions_.empty()) {
    for (const Sample& sample : offered_) add(sample, infinity, 0.1);
  }
  const Index count = directions_.size();
  if (count == 0) return std::nullopt;

  Vector slope(count * count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < count; ++j) slope[i * count + j] = dot(directions_[i], images_[j]);
    slope[i * count + i] += 1;
  }
  std::vector<std::complex<double>> found = eigenvalues(slope, count);
  return found.empty() ? std::nullopt : std::optional(Stability::from(std::move(found)));
}

}  // namespace poise
