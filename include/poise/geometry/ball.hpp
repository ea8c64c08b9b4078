#pragma once

#include "poise/geometry/set.hpp"

namespace poise {

/// The Euclidean ball {x : |x - center| <= radius} in `n` dimensions. An empty `center` is 0.
class Ball final : public Set {
 public:
  explicit Ball(Index n, double radius = 1, Vector center = {});

  [[nodiscard]] double radius() const { return radius_; }

  [[nodiscard]] Index dim() const override { return center_.size(); }
  [[nodiscard]] double violation(In x) const override;
  void project(In point, Out nearest) const override;
  std::optional<double> linear_min(In g, Out y) const override;
  [[nodiscard]] double diameter() const override { return 2 * radius_; }
  [[nodiscard]] Vector center() const override { return center_; }

 private:
  double radius_;
  Vector center_;
  bool about_zero_;
};

}  // namespace poise
