#pragma once

#include "poise/geometry/set.hpp"

namespace poise {

/// One simplex of a product, and where its coordinates lie in the product's.
struct PlacedSimplex {
  Range range;
  double total;
};

/// The simplices that make up `set`, through any nesting of products; none if it has other parts.
std::vector<PlacedSimplex> simplices_of(const SetPtr& set);

}  // namespace poise
