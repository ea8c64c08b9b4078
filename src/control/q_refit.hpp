#pragma once

#include "control/feature_scales.hpp"
#include "control/occupancy.hpp"
#include "control/refit_loop.hpp"
#include "control/score_table.hpp"
#include "poise/control/fitted_q.hpp"

namespace poise {

/// One step of fitted Q-iteration, on weights in its `units`. Its tables go by state and action,
/// and must outlive it.
class QRefit final : public MapRefit {
 public:
  struct Data {
    Index actions;
    In rewards;
    const Matrix& transitions;
    /// The fixed weights, or else the MDP that a softmax policy explores.
    In weights;
    const TabularMDP* explored = nullptr;
  };

  QRefit(const Data& data, FeatureRows features, FittedQFit fit, const FittedQOptions& options,
         Poll poll);

  void apply(In x, Out image) override;

  [[nodiscard]] const WeightUnits& units() const { return units_; }
  /// How many states the data lead to whose features they never show before an action.
  [[nodiscard]] Index dead_ends() const;

  /// The policy that is greedy for the weights `x`, as probabilities.
  [[nodiscard]] Vector greedy_policy(In x);

 private:
  /// Sparse features for up to four actions, laid out for quicker products, with room for those.
  struct SlicedFeatures {
    RowSlices by_state;
    RowSlices by_feature;
    PackedVector table;
    Vector tops;
  };

  void weigh(In weights);
  void sum_targets(In x);
  void factor_normal_equations();
  void average(Out image) const;
  void regress(Out image);
  void shun_untried(Out image) const;

  Data data_;
  FeatureRows features_;
  FittedQFit fit_;
  const FittedQOptions& options_;
  Poll poll_;
  Index width_;
  ScoreTable scores_;
  std::optional<Occupancy> occupancy_;
  double margin_;
  WeightUnits units_;
  std::vector<Interval> ranges_;  // of the features, for least squares
  Vector x_;

  SharedColumns transitions_;
  std::optional<SlicedFeatures> sparse_;
  PackedVector rewards_;  // padded
  Vector values_;
  Vector by_pair_;
  PackedVector weights_;   // padded, and summing to 1
  PackedVector weighted_;  // the targets times those
  PackedVector sums_;      // by feature and action
  // The same sums of the weights alone; for least squares, with squared features.
  PackedVector masses_;
  std::vector<CholeskyFactor> factors_;
};

}  // namespace poise
