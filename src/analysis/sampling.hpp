// Points for probing a problem.
#pragma once

#include <cmath>

#include "core/random.hpp"
#include "core/vectors.hpp"
#include "poise/geometry/set.hpp"

namespace poise {

/// The set's diameter or, if it has none, the size of `near`.
inline double typical_length(const Set& set, In near) {
  return set.diameter() < infinity ? set.diameter() : std::max(1.0, norm(near));
}

/// A point of the set, drawn around `near` at up to the typical length.
inline Vector random_point(const Set& set, In near, std::uint64_t seed) {
  const std::uint64_t stream = substream(seed, 0);
  const double size =
      typical_length(set, near) * uniform(seed, 1) / std::sqrt(static_cast<double>(near.size()));
  Vector point(near.size());
  for (Index i = 0; i < point.size(); ++i) point[i] = near[i] + size * normal(stream, i);
  return nearest_point(set, point);
}

}  // namespace poise
