#include "poise/geometry/set.hpp"

#include "core/check.hpp"

namespace poise {

void nearest_point(const Set& set, In point, Out nearest) {
  check_vector(point, set.dim(), "the point");
  set.project(point, nearest);
}

Vector nearest_point(const Set& set, In point) {
  Vector nearest(point.size());
  nearest_point(set, point, nearest);
  return nearest;
}

Vector checked_point(const Set& set, In x, const char* name) {
  check_vector(x, set.dim(), name);
  // Loose enough for a point that was computed in float32.
  constexpr double rounding = 1e-6;
  const double violation = set.violation(x);
  if (violation > rounding) {
    refuse(name, " lies outside the set, by a relative ", to_text(violation, 3),
           "; project it onto the set first");
  }
  Vector point(x.begin(), x.end());
  if (violation > 8 * epsilon) set.project(x, point);
  return point;
}

}  // namespace poise
