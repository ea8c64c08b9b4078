#include "geometry/simplices.hpp"

#include "poise/geometry/product.hpp"
#include "poise/geometry/simplex.hpp"

namespace poise {

std::vector<PlacedSimplex> simplices_of(const SetPtr& set) {
  if (const auto* simplex = dynamic_cast<const Simplex*>(set.get())) {
    return {{{0, simplex->dim()}, simplex->total()}};
  }
  const auto* product = dynamic_cast<const Product*>(set.get());
  if (product == nullptr) return {};
  std::vector<PlacedSimplex> all;
  for (const Factor& factor : product->factors()) {
    const std::vector<PlacedSimplex> inner = simplices_of(factor.set);
    if (inner.empty()) return {};
    for (const auto& [range, total] : inner) {
      all.push_back({{factor.range.start + range.start, range.size}, total});
    }
  }
  return all;
}

}  // namespace poise
