#include "poise/geometry/projection.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {

double ProjectedSet::violation(In x) const {
  const Vector nearest = nearest_point(*this, x);
  return std::sqrt(squared_distance(x, nearest)) / std::max(1.0, norm(nearest));
}

Projection::Projection(Index n, std::function<void(In, Out)> project)
    : n_(n), project_(std::move(project)) {
  if (n == 0) refuse("Projection has n = 0; it needs at least one coordinate");
  if (!project_) refuse("Projection's function is empty; give it one");
}

void Projection::project(In point, Out nearest) const {
  project_(point, nearest);
  if (norm(point) < 1e150) check_vector(nearest, n_, "the projection");
}

}  // namespace poise
