#pragma once

#include "control/ridge.hpp"
#include "poise/problems/loss.hpp"

namespace poise {

/// The mean loss of a policy's weights on some examples, plus a ridge. The weights are those of a
/// `Policy`. Its data come through `restore`, so a query changes nothing.
class Objective : public Loss {
 public:
  Objective(Index features, RidgeTerms ridge) : ridge_(features, ridge) {}

  void query(In /*x*/, Index /*round*/) final {}
  [[nodiscard]] bool averages() const final { return true; }
  bool best_response(Out y) final {
    minimize(y);
    return true;
  }

  /// Moves `y` to the minimiser, and returns how much lower the loss is there.
  virtual double minimize(Out y) = 0;

  /// The examples' mean features, and the mean products of those, row by row.
  [[nodiscard]] virtual Vector means() const = 0;
  [[nodiscard]] virtual Vector products() const = 0;
  /// The size of the scores that fit the examples.
  [[nodiscard]] virtual double score_size() const { return 1; }

  /// A features by features matrix that bounds the curvature in each output's weights.
  [[nodiscard]] Vector curvature() const;
  /// For each feature, its root mean square beside the scores.
  [[nodiscard]] Vector feature_sizes() const;

  /// Makes a standardised ridge that of the present examples, until the next call.
  void standardise(const Poll& poll) {
    if (!ridge_.is_plain()) ridge_.standardise(means(), products(), poll);
  }
  /// From now on, that happens at every `restore`.
  void follow_examples() { follows_ = true; }

 protected:
  /// The most that the loss in a state bends with one score.
  [[nodiscard]] virtual double most_bend() const { return 1; }
  [[nodiscard]] Ridge& ridge() { return ridge_; }
  [[nodiscard]] bool follows_examples() const { return follows_; }

 private:
  Ridge ridge_;
  bool follows_ = false;
};

}  // namespace poise
