#pragma once

#include "control/objective.hpp"

namespace poise {

/// Half the squared distance of the scores from the targets. Its summary is the mean moments of
/// the examples: for each feature its products with every feature and every target, then the
/// features themselves, and last the squared length of the targets.
class SquaredError final : public Objective {
 public:
  SquaredError(Index features, Index outputs, RidgeTerms ridge, Poll poll);

  static Index moment_count(Index features, Index outputs) {
    return features * (features + outputs + 1) + 1;
  }
  /// `row` holds the features, then the targets.
  static void add_example(In row, Index features, double weight, Out moments);

  double value(In y) override;
  void gradient(In y, Out g) override;
  double minimize(Out y) override;
  [[nodiscard]] Vector means() const override;
  [[nodiscard]] Vector products() const override;
  [[nodiscard]] double score_size() const override;
  [[nodiscard]] In summary() const override { return moments_; }
  void restore(In summary) override;
  /// Makes this the loss on other examples, without changing the ridge.
  void weigh(In moments);
  /// Takes Newton's step from `y` for other examples, on which the loss less the ridge has this
  /// `gradient`. The curvature is that of the last `minimize`.
  void descend(Out y, Vector gradient);

 private:
  /// Writes the products of the features with the targets.
  void read_targets(Out out) const;

  Index features_;
  Index outputs_;
  Poll poll_;
  Vector moments_;
  CholeskyFactor factor_;
  Vector targets_;
  Vector gradient_;
};

}  // namespace poise
