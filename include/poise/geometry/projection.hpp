#pragma once

#include <functional>

#include "poise/geometry/set.hpp"

namespace poise {

/// A set that is known only by its projection. Nothing bounds it, so it counts as unbounded, and a
/// point of it is certified by the residual.
class ProjectedSet : public Set {
 public:
  /// The distance to the set, as a fraction of the larger of 1 and the nearest point's norm.
  [[nodiscard]] double violation(In x) const final;
  std::optional<double> linear_min(In /*g*/, Out /*y*/) const final { return std::nullopt; }
  [[nodiscard]] double diameter() const final { return infinity; }
  [[nodiscard]] Vector center() const final { return nearest_point(*this, Vector(dim())); }
};

/// The closed convex set onto which the caller's function projects. Certificates take it on trust
/// that the function writes the nearest point in the Euclidean norm.
class Projection final : public ProjectedSet {
 public:
  Projection(Index n, std::function<void(In point, Out nearest)> project);

  [[nodiscard]] const auto& function() const { return project_; }

  [[nodiscard]] Index dim() const override { return n_; }
  void project(In point, Out nearest) const override;

 private:
  Index n_;
  std::function<void(In, Out)> project_;
};

}  // namespace poise
