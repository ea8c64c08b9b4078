#pragma once

#include "poise/core/matrix.hpp"
#include "poise/geometry/projection.hpp"

namespace poise {

/// One linear constraint for each row: matrix x <= bound, or matrix x = bound.
struct LinearConstraints {
  Matrix matrix;
  Vector bound;
};

/// The constraints of a polyhedron. Any may be left out, but not all.
struct PolyhedronTerms {
  std::optional<LinearConstraints> inequalities = {};
  std::optional<LinearConstraints> equalities = {};
  /// Bounds on each coordinate, which may be infinite or equal.
  Vector lower = {};
  Vector upper = {};
};

/// The prices of a polyhedron's constraints. With A and E for its two matrices, they make up a
/// vector normal to it: A' inequalities + E' equalities + bounds.
struct Multipliers {
  /// At least 0, and 0 where a row is slack.
  Vector inequalities;
  Vector equalities;
  /// Positive at an upper bound, and negative at a lower one.
  Vector bounds;
};

/// The points that meet linear inequalities, equalities and bounds. Rows may be zero or repeated.
/// A projection is a dense quadratic program, so this suits up to some hundreds of coordinates.
class Polyhedron final : public ProjectedSet {
 public:
  /// Refuses constraints that no point meets.
  explicit Polyhedron(PolyhedronTerms terms);
  /// {x : matrix x <= bound}.
  Polyhedron(Matrix matrix, Vector bound)
      : Polyhedron({.inequalities = LinearConstraints{std::move(matrix), std::move(bound)}}) {}

  [[nodiscard]] const PolyhedronTerms& terms() const { return terms_; }

  /// The multipliers of the projection of `point`: their normal vector leads back from it to
  /// `point`. At point = x - F(x) they are those of the variational inequality that x solves.
  [[nodiscard]] Multipliers multipliers(In point) const;

  [[nodiscard]] Index dim() const override { return terms_.lower.size(); }
  void project(In point, Out nearest) const override;

 private:
  struct Rows;

  PolyhedronTerms terms_;
  std::shared_ptr<const Rows> rows_;
};

}  // namespace poise
