#pragma once

#include <cmath>

#include "control/cholesky_factor.hpp"
#include "poise/problems/loss.hpp"

namespace poise {

/// The mean loss of a policy's weights on some examples, plus ridge |weights|^2 / 2. The weights
/// are those of a `Policy`. Its data come through `restore`, so a query changes nothing.
class Objective : public Loss {
 public:
  void query(In /*x*/, Index /*round*/) final {}
  [[nodiscard]] bool averages() const final { return true; }
  bool best_response(Out y) final {
    minimize(y);
    return true;
  }

  /// Moves `y` to the minimiser, and returns how much lower the loss is there.
  virtual double minimize(Out y) = 0;

  /// A features by features matrix that bounds the curvature in each output's weights.
  virtual Vector curvature() = 0;

  /// The size of the scores that fit the examples.
  [[nodiscard]] virtual double score_size() const { return 1; }

  /// For each of the features, its root mean square beside that.
  Vector feature_sizes(Index features) {
    const Vector matrix = curvature();
    Vector sizes(features);
    for (Index j = 0; j < features; ++j)
      sizes[j] = std::sqrt(matrix[j * (features + 1)]) / score_size();
    return sizes;
  }
};

}  // namespace poise
