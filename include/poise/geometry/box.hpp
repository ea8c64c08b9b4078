#pragma once

#include "poise/geometry/set.hpp"

namespace poise {

/// {x : lower <= x <= upper}. Bounds may be infinite or equal.
class Box final : public Set {
 public:
  Box(Vector lower, Vector upper);

  [[nodiscard]] In lower() const { return lower_; }
  [[nodiscard]] In upper() const { return upper_; }
  /// The interval that all coordinates share, if they do.
  [[nodiscard]] std::optional<Interval> common_bounds() const { return common_; }

  [[nodiscard]] Index dim() const override { return lower_.size(); }
  [[nodiscard]] double violation(In x) const override;
  void project(In point, Out nearest) const override;
  std::optional<double> linear_min(In g, Out y) const override;
  [[nodiscard]] double diameter() const override { return diameter_; }
  [[nodiscard]] Vector center() const override;

 private:
  Vector lower_;
  Vector upper_;
  std::optional<Interval> common_;
  double diameter_;
};

/// The set of all points with `n` coordinates, and of those with none below 0.
SetPtr whole_space(Index n);
SetPtr orthant(Index n);

}  // namespace poise
