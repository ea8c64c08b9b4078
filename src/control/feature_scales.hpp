// What keeps a fit from depending on its features' units and origins.
#pragma once

#include <cmath>

#include "control/feature_rows.hpp"
#include "core/cholesky_factor.hpp"
#include "poise/control/policy.hpp"

namespace poise {

/// A pivot of the normal equations below this share of its diagonal entry is lost in rounding. A
/// softmax fit weighs its examples very unevenly, and so loses one sooner.
constexpr double least_pivot(PolicyKind policy) {
  return policy == PolicyKind::softmax ? 1e-9 : 1e-11;
}

/// The weights as a learner and a tolerance see them. A large feature has small weights, which any
/// refit moves by little, so those of a feature above 100 or below 1/100 are multiplied by its
/// size.
class WeightUnits final {
 public:
  WeightUnits() = default;
  /// `sizes` has an entry for each feature, and 0 is unknown.
  WeightUnits(In sizes, Index outputs);
  /// Lengths become those in the norm of a features by features `curvature`. That suits features
  /// far from 0, whose weights nearly cancel and are known only to a few digits. It rounds, and has
  /// no factors.
  static WeightUnits by_curvature(In curvature, Index outputs, const Poll& poll);

  /// Whether every factor is 1.
  [[nodiscard]] bool plain() const { return factors_.empty(); }
  [[nodiscard]] double factor(Index feature) const { return plain() ? 1 : factors_[feature]; }
  /// From weights to what the learner sees, and back. The factors do not round.
  void multiply(Out values) const;
  void divide(Out values) const;

 private:
  Vector factors_;
  Vector root_;  // of the curvature, upper triangular
  Index outputs_ = 0;
};

/// For each feature, its values' least and most, of which one is 0 if they have one sign.
std::vector<Interval> feature_ranges(const FeatureRows& features);
/// For each feature, its largest size. No weight is larger than the ridge allows, so that counts
/// too.
Vector feature_sizes(const FeatureRows& features, double ridge);

/// Whether some feature lies over a hundred times as far from 0 as its values spread.
bool has_far_feature(const FeatureRows& features);

/// A feature that varies by less is of no use under this ridge, whatever its origin.
inline double faintest_spread(double ridge) { return 0.03 * std::sqrt(ridge); }

/// Refuses features that vary so little beside their size that least squares, with this weight on
/// each row, would take one for a combination of the others. Those that truly are one pass.
void check_offsets(const FeatureRows& features, In weights, double ridge, PolicyKind policy,
                   const Poll& poll);

}  // namespace poise
