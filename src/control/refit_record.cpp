#include "control/refit_record.hpp"

#include <cmath>

#include "control/dense.hpp"
#include "core/cholesky_factor.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// What a repeat that agrees leaves of a suspicion. A jolt that comes one time in five may come
// again. A refit that is only unchecked yields to nearly any other.
constexpr double surprise_left = 0.2;
constexpr double misfit_left = 1e-3;

// From a point to each of the others: the direction, and how the refit changes along it.
struct Secants {
  Index n = 0;
  Vector lengths = {};
  Vector directions = {};
  Vector slopes = {};

  [[nodiscard]] Range row(Index i) const { return {i * n, n}; }

  bool add(In from, In to, In from_refit, In to_refit) {
    const double length = std::sqrt(squared_distance(from, to));
    if (!(length > 0 && length < infinity)) return false;
    lengths.push_back(length);
    for (Index k = 0; k < n; ++k) {
      directions.push_back((to[k] - from[k]) / length);
      slopes.push_back((to_refit[k] - from_refit[k]) / length);
    }
    return true;
  }

  // Of the longer half, which a jolt tilts least.
  [[nodiscard]] double steepest() const {
    Vector sorted = lengths;
    const double middle = median(sorted);
    double most = 1;
    for (Index i = 0; i < lengths.size(); ++i) {
      if (lengths[i] >= middle) most = std::max(most, norm(row(i).of(In(slopes))));
    }
    return most;
  }
};

}  // namespace

void RefitRecord::Suspect::note_repeat() {
  ++entry->repeats;
  misfit *= misfit_left;
  surprise *= surprise_left;
}

void RefitRecord::add(In x, In refit) {
  if (!entries_.empty() && std::ranges::equal(x, entries_.back().x)) {
    ++entries_.back().repeats;
    return;
  }
  if (entries_.size() >= std::clamp<Index>((1U << 21U) / x.size(), 4, 128)) entries_.pop_front();
  entries_.push_back({{x.begin(), x.end()}, {refit.begin(), refit.end()}});
}

// A secant is the slope at the center, plus an error that grows with its length until, at the
// longest, it is as large. That is a Gaussian process, whose errors in predicting each secant from
// the others all come from one inverse.
std::vector<RefitRecord::Suspect> RefitRecord::suspects(In center, In fitted, double tolerance) {
  std::vector<Suspect> found;
  Secants secants{center.size()};
  for (Entry& entry : entries_) {
    if (secants.add(center, entry.x, fitted, entry.refit)) found.push_back({&entry});
  }
  const Index count = found.size();
  if (count == 0) return found;
  const double steepest = secants.steepest();
  const double longest = survey(secants.lengths).most;
  CholeskyFactor covariance;
  covariance.assign(
      product_of(secants.directions, transpose_of(secants.directions, secants.n), count), count);
  for (Index i = 0; i < count; ++i) {
    const double length = secants.lengths[i];
    const double error = 1e-6 + length / longest + tolerance / length / steepest;
    covariance(i, i) += error * error;
  }
  covariance.factor({}, 0);

  const Vector root = inverse_root(covariance, count);
  const Vector inverse = product_of(root, root, count, true);
  const Vector misses = product_of(inverse, secants.slopes, secants.n);
  for (Index i = 0; i < count; ++i) {
    const double precision = inverse[i * (count + 1)];
    if (!(precision > 0)) continue;
    const double miss = norm(secants.row(i).of(In(misses))) / precision;
    auto& [entry, misfit, surprise] = found[i];
    misfit = miss * secants.lengths[i] * std::pow(misfit_left, entry->repeats);
    surprise = miss * std::sqrt(precision) / steepest * std::pow(surprise_left, entry->repeats);
  }
  return found;
}

}  // namespace poise
