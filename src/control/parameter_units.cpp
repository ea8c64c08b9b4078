#include "control/parameter_units.hpp"

#include <algorithm>
#include <numeric>

#include "core/vectors.hpp"

namespace poise {

Vector parameter_units(In sizes, double span) {
  // Parameters in one unit spread out by chance. Another begins at a gap, or beyond the span.
  constexpr double gap = 30;
  Vector units(sizes.size(), 1);
  const double largest = survey(sizes).most;
  if (!(largest > 0 && largest < infinity)) return units;
  std::vector<Index> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) { return sizes[a] > sizes[b]; });
  double top = largest;
  double previous = largest;
  for (const Index i : order) {
    const double size = sizes[i] > 1e-13 * largest ? sizes[i] : std::min(previous, 1.0);
    if (gap * size < previous || span * size < top) top = size;
    previous = size;
    units[i] = top / largest;
  }
  return units;
}

}  // namespace poise
