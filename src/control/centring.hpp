#pragma once

#include <optional>

#include "poise/core/matrix.hpp"

namespace poise {

/// A table of features in which those that lie far from 0 have had a middle value taken off. It
/// gives the same scores, by other weights, and its moments keep their digits.
class Centring final {
 public:
  /// Empty unless some feature lies far from 0, and the others hold a constant or add up to one.
  static std::optional<Centring> of(const Matrix& features);

  [[nodiscard]] const Matrix& features() const { return features_; }
  /// Weights have a row for each feature.
  void to_centred(Out weights) const { move_means(1, weights); }
  void to_original(Out weights) const { move_means(-1, weights); }

 private:
  Centring(Matrix features, Vector means, Vector constant)
      : features_(std::move(features)), means_(std::move(means)), constant_(std::move(constant)) {}
  void move_means(double sign, Out weights) const;

  Matrix features_;
  Vector means_;     // 0 for a feature that stays
  Vector constant_;  // the weights, on those that stay, whose score is always 1
};

}  // namespace poise
