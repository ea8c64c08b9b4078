#include "control/feature_scales.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// Of each feature's values other than 0, in the rows that have weight.
struct Extent {
  double least = infinity;
  double most = -infinity;

  [[nodiscard]] double spread() const { return std::max(most - least, 0.0); }
  [[nodiscard]] double size() const { return std::max({most, -least, 0.0}); }
  /// The spread beside the size; infinite if it is only rounding.
  [[nodiscard]] double variation() const {
    return spread() > 1e-14 * size() ? spread() / size() : infinity;
  }
};

std::vector<Extent> extents_of(const FeatureRows& features, In weights) {
  std::vector<Extent> extents(features.columns());
  for (Index i = 0; i < features.rows(); ++i) {
    if (!weights.empty() && weights[i] == 0) continue;
    features.for_each_entry(i, [&](Index j, double value) {
      if (value == 0) return;
      extents[j] = {std::min(extents[j].least, value), std::max(extents[j].most, value)};
    });
  }
  return extents;
}

// Moves the combination of features nearer to 0 on the data, through those that the factor has
// kept, and returns its root mean square before that.
double refine(const FeatureRows& features, In weights, const CholeskyFactor& factor,
              Out combination) {
  Vector correction(combination.size());
  double squares = 0;
  for (Index i = 0; i < features.rows(); ++i) {
    double left = 0;
    features.for_each_entry(i, [&](Index j, double value) { left += combination[j] * value; });
    features.for_each_entry(
        i, [&](Index j, double value) { correction[j] += weights[i] * left * value; });
    squares += weights[i] * left * left;
  }
  factor.solve(correction);
  add_scaled(combination, -1, correction, combination);
  return std::sqrt(squares / sum(weights));
}

}  // namespace

WeightUnits::WeightUnits(In sizes, Index outputs) : outputs_(outputs) {
  for (Index j = 0; j < sizes.size(); ++j) {
    const double excess = sizes[j] / std::clamp(sizes[j], 0.01, 100.0);
    if (excess == 1 || !std::isnormal(excess)) continue;
    factors_.resize(sizes.size(), 1);
    factors_[j] = std::ldexp(1.0, std::ilogb(sizes[j]));
  }
}

WeightUnits WeightUnits::by_curvature(In curvature, Index outputs, const Poll& poll) {
  const Index n = side_of(curvature);
  CholeskyFactor factor;
  factor.assign(curvature, n);
  factor.factor(poll);
  WeightUnits units({}, outputs);
  units.root_ = identity_matrix(n);
  for (Index j = 0; j < n; ++j) {
    for (Index l = j; factor.kept(j) && l < n; ++l) units.root_[j * n + l] = factor(j, l);
  }
  return units;
}

void WeightUnits::multiply(Out values) const {
  if (!root_.empty()) copy(product_of(root_, values, outputs_), values);
  for (Index k = 0; !plain() && k < values.size(); ++k) values[k] *= factors_[k / outputs_];
}

void WeightUnits::divide(Out values) const {
  const Index n = side_of(root_);
  for (Index j = n; j-- > 0;) {
    const Out row = values.subspan(j * outputs_, outputs_);
    add_product(-1, In(root_).subspan(j * n + j + 1, n - j - 1), values.subspan((j + 1) * outputs_),
                outputs_, row);
    scale(1 / root_[j * n + j], row, row);
  }
  for (Index k = 0; !plain() && k < values.size(); ++k) values[k] /= factors_[k / outputs_];
}

std::vector<Interval> feature_ranges(const FeatureRows& features) {
  std::vector<Interval> ranges;
  ranges.reserve(features.columns());
  for (const Extent& extent : extents_of(features, {})) {
    ranges.push_back({std::min(extent.least, 0.0), std::max(extent.most, 0.0)});
  }
  return ranges;
}

Vector feature_sizes(const FeatureRows& features, double ridge) {
  Vector sizes;
  sizes.reserve(features.columns());
  for (const Extent& extent : extents_of(features, {})) {
    sizes.push_back(std::max(extent.size(), std::sqrt(ridge)));
  }
  return sizes;
}

bool has_far_feature(const FeatureRows& features) {
  return std::ranges::any_of(extents_of(features, {}),
                             [](const Extent& extent) { return extent.variation() < 0.01; });
}

void check_offsets(const FeatureRows& features, In weights, double ridge, PolicyKind policy,
                   const Poll& poll) {
  const std::vector<Extent> extents = extents_of(features, weights);
  const auto variation = [&](const Extent& extent) {
    return extent.spread() > faintest_spread(ridge) ? extent.variation() : infinity;
  };
  const auto flattest = std::min_element(
      extents.begin(), extents.end(),
      [&](const Extent& a, const Extent& b) { return variation(a) < variation(b); });
  if (variation(*flattest) > 1e-3) return;

  const Index n = features.columns();
  CholeskyFactor factor;
  factor.reset(n);
  for (Index i = 0; i < features.rows(); ++i) {
    if (poll && i % 16 == 15) poll();
    features.for_each_entry(i, [&](Index j, double value) {
      features.for_each_entry(i, [&](Index l, double other) {
        if (j <= l) factor(j, l) += weights[i] * value * other;
      });
    });
  }
  if (factor.factor(poll, least_pivot(policy))) return;
  for (Index j = 0; j < n; ++j) {
    if (factor.kept(j) || extents[j].size() == 0) continue;
    Vector combination(n);
    combination[j] = 1;
    double left = 0;
    for (int pass = 0; pass < 4; ++pass) {
      if (poll) poll();
      left = refine(features, weights, factor, combination);
    }
    double negligible = 0;
    for (Index l = 0; l < n; ++l) {
      negligible +=
          std::abs(combination[l]) * (1e-4 * extents[l].spread() + 1e-15 * extents[l].size());
    }
    if (left <= negligible) continue;
    refuse(
        "feature ", flattest - extents.begin(), " (counting from 0) is near ",
        to_text(flattest->most, 6), " but varies by only ", to_text(flattest->spread(), 3),
        ", which the fit would lose in rounding; subtract a typical value from each such feature");
  }
}

}  // namespace poise
