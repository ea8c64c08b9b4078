#pragma once

#include "control/feature_rows.hpp"
#include "poise/control/policy.hpp"

namespace poise {

/// A policy's scores in every state at once.
class ScoreTable final {
 public:
  /// The features must outlive this.
  ScoreTable(const FeatureRows& features, Index actions);

  [[nodiscard]] ChosenRows all_rows() const { return features_.choose(rows_); }

  /// Writes each state's top score.
  void top_scores(In weights, Out out);
  /// Writes probabilities by state and action, from the scores divided by `temperature`.
  void probabilities(In weights, PolicyKind kind, double temperature, Out out);

 private:
  void score(In weights);

  const FeatureRows& features_;
  Index actions_;
  Index width_;
  std::vector<Index> rows_;
  PackedVector table_;
  PackedVector scores_;
  Vector room_;
};

}  // namespace poise
