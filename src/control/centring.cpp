#include "control/centring.hpp"

#include <cmath>

#include "control/feature_rows.hpp"
#include "core/cholesky_factor.hpp"
#include "core/vectors.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

// Shares of a feature's size by which it varies. Below the least, the original weights would cancel
// too many digits to hold the answer.
constexpr Interval far_variation{1e-7, 1e-2};

Vector far_means(const FeatureRows& rows) {
  std::vector<Interval> ranges(rows.columns(), {infinity, -infinity});
  std::vector<Index> counts(rows.columns());
  for (Index i = 0; i < rows.rows(); ++i) {
    rows.for_each_entry(i, [&](Index j, double value) {
      ranges[j] = {std::min(ranges[j].lower, value), std::max(ranges[j].upper, value)};
      ++counts[j];
    });
  }
  Vector means(rows.columns());
  for (Index j = 0; j < means.size(); ++j) {
    const double middle = ranges[j].lower / 2 + ranges[j].upper / 2;
    const double variation = (ranges[j].upper - ranges[j].lower) / std::abs(middle);
    const bool far = variation >= far_variation.lower && variation < far_variation.upper;
    if (far && counts[j] == rows.rows()) means[j] = middle;
  }
  return means;
}

// By least squares on the features with no mean, refined to the last digits.
std::optional<Vector> constant_among(const FeatureRows& rows, In means) {
  CholeskyFactor factor;
  factor.reset(rows.columns());
  for (Index i = 0; i < rows.rows(); ++i) {
    heed_interrupt();
    rows.for_each_entry(i, [&](Index j, double value) {
      rows.for_each_entry(i, [&](Index l, double other) {
        if (j <= l && means[j] == 0 && means[l] == 0) factor(j, l) += value * other;
      });
    });
  }
  factor.factor(heed_interrupt);
  Vector weights(rows.columns());
  for (int pass = 0; pass < 4; ++pass) {
    Vector correction(weights.size());
    double worst = 0;
    for (Index i = 0; i < rows.rows(); ++i) {
      double miss = 1;
      rows.for_each_entry(i, [&](Index j, double value) { miss -= weights[j] * value; });
      rows.for_each_entry(i, [&](Index j, double value) { correction[j] += miss * value; });
      worst = std::max(worst, std::isnan(miss) ? infinity : std::abs(miss));
    }
    if (worst <= 8 * epsilon) return weights;
    factor.solve(correction);
    add_scaled(weights, 1, correction, weights);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Centring> Centring::of(const Matrix& features) {
  const FeatureRows rows(features, features.rows());
  Vector means = far_means(rows);
  std::optional<Vector> constant =
      survey(means).nonzeros > 0 ? constant_among(rows, means) : std::nullopt;
  if (!constant) return std::nullopt;
  SparseStorage centred{{0}, {}, {}};
  for (Index i = 0; i < rows.rows(); ++i) {
    rows.for_each_entry(i, [&](Index j, double value) {
      centred.indices.push_back(static_cast<std::int32_t>(j));
      centred.values.push_back(value - means[j]);
    });
    centred.starts.push_back(std::ssize(centred.values));
  }
  return Centring(Matrix::compressed({rows.rows(), rows.columns()}, std::move(centred)),
                  std::move(means), std::move(*constant));
}

void Centring::move_means(double sign, Out weights) const {
  const Index outputs = weights.size() / means_.size();
  for (Index a = 0; a < outputs; ++a) {
    double score = 0;
    for (Index j = 0; j < means_.size(); ++j) score += means_[j] * weights[j * outputs + a];
    for (Index j = 0; j < means_.size(); ++j)
      weights[j * outputs + a] += sign * score * constant_[j];
  }
}

}  // namespace poise
