// The quadratic program behind a polyhedron.
#pragma once

#include <optional>

#include "poise/core/types.hpp"

namespace poise {

/// Bounds on x, and rows <normal_k, x> <= offset_k with normals of length 1, of which the first
/// `equalities` hold with equality.
struct HalfSpaces {
  Vector lower;
  Vector upper;
  Index equalities = 0;
  /// Row by row.
  Vector normals = {};
  Vector offsets = {};
};

/// Writes the point nearest to `point` that meets the constraints, and returns the multipliers of
/// the rows and then of the coordinates. Both meet the conditions of optimality to rounding. Empty
/// if there is no such point.
std::optional<Vector> nearest_feasible(const HalfSpaces& constraints, In point, Out nearest);

}  // namespace poise
