#include "geometry/simplices.hpp"

#include "poise/geometry/product.hpp"
#include "poise/geometry/simplex.hpp"

namespace poise {

std::vector<PlacedSimplex> simplices_of(const SetPtr& set) {
  std::vector<PlacedSimplex> all;
  for (const auto& [leaf, range] : leaves_of(set)) {
    const auto* simplex = dynamic_cast<const Simplex*>(leaf.get());
    if (simplex == nullptr) return {};
    all.push_back({range, simplex->total()});
  }
  return all;
}

}  // namespace poise
