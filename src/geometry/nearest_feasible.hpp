// The quadratic program behind a polyhedron, in the one file that compiles its library.
#pragma once

#include <optional>

#include "poise/core/types.hpp"

namespace poise {

/// Constraints <normal_k, x> <= offset_k with normals of length 1, of which the first `equalities`
/// hold with equality.
struct HalfSpaces {
  Index dim = 0;
  Index equalities = 0;
  /// Row by row.
  Vector normals;
  Vector offsets;
};

bool has_qp_solver();

/// Writes the point nearest to `point` that meets the constraints, and returns their multipliers.
/// Both meet the conditions of optimality to rounding. Empty if no such point was found.
std::optional<Vector> nearest_feasible(const HalfSpaces& constraints, In point, Out nearest);

}  // namespace poise
