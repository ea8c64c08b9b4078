#pragma once

#include "control/feature_rows.hpp"

namespace poise {

/// The sums over weighted examples that a softmax policy's cross-entropy needs, laid out as in
/// `RowKernels`: rows of `padded(actions)` numbers for each feature, and of `block` for each pair.
struct EntropySums {
  const double* table;  ///< the policy's weights
  Index actions;
  /// Gains phi_j p_a.
  double* gradient;
  /// Gains -phi_j phi_l p_a p_b, for l <= j and b < a, unless it is null.
  double* blocks;
  Index block;
};

struct EntropyKernels {
  /// The examples in a chunk.
  static constexpr Index chunk = 128;
  /// The pairs of features that are multiplied out at a time.
  static constexpr Index batch = 12;

  /// Adds the examples in the columns of `features`, and returns their sum of log sum exp(scores).
  /// They come in eights. `room` has `2 + batch + actions + block` rows of a chunk.
  double (*add_chunk)(Block<const double> features, const double* weights, const EntropySums& sums,
                      double* room);

  static const EntropyKernels baseline, avx2, avx512;
};

/// Examples whose features are mostly not 0, held feature by feature. The vector instructions then
/// run across examples, which is twice as fast as across a few actions.
class DenseExamples final {
 public:
  /// More fill the vector instructions by themselves.
  static constexpr Index most_actions = 12;

  /// Holds these rows, unless it does already. Returns false, and holds none, if they are sparse.
  bool choose(const FeatureRows& features, std::span<const Index> rows);
  /// Forgets them, since the features have changed.
  void clear() { rows_.clear(); }

  /// Adds them, with a weight for each, and returns their sum of log sum exp(scores).
  double add(In weights, const EntropySums& sums, const Poll& poll);

 private:
  std::vector<Index> rows_;
  Index features_ = 0;
  PackedVector chunks_;
  PackedVector room_;
};

}  // namespace poise
