#include "poise/geometry/product.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {

Product::Product(const std::vector<SetPtr>& sets) {
  if (sets.empty()) refuse("Product has no sets; give it at least one");
  for (const SetPtr& set : sets) {
    if (!set) refuse("Product's factor ", factors_.size(), " is null; give it a set");
    factors_.push_back({set, {dim_, set->dim()}});
    dim_ += set->dim();
  }
}

double Product::violation(In x) const {
  double worst = 0;
  for (const auto& [set, range] : factors_) worst = std::max(worst, set->violation(range.of(x)));
  return worst;
}

void Product::project(In point, Out nearest) const {
  for (const auto& [set, range] : factors_) set->project(range.of(point), range.of(nearest));
}

std::optional<double> Product::linear_min(In g, Out y) const {
  double total = 0;
  for (const auto& [set, range] : factors_) {
    const std::optional<double> least = set->linear_min(range.of(g), range.of(y));
    if (!least) return std::nullopt;
    total += *least;
  }
  return total;
}

double Product::diameter() const {
  double total = 0;
  for (const Factor& factor : factors_) total = std::hypot(total, factor.set->diameter());
  return total;
}

Vector Product::center() const {
  Vector middle(dim_);
  for (const auto& [set, range] : factors_) copy(set->center(), range.of(Out(middle)));
  return middle;
}

std::vector<Factor> factors_of(const SetPtr& set) {
  if (const auto* product = dynamic_cast<const Product*>(set.get())) return product->factors();
  return {{set, {0, set->dim()}}};
}

std::vector<Factor> leaves_of(const SetPtr& set) {
  if (dynamic_cast<const Product*>(set.get()) == nullptr) return factors_of(set);
  std::vector<Factor> leaves;
  for (const Factor& factor : factors_of(set)) {
    for (Factor& leaf : leaves_of(factor.set)) {
      leaf.range.start += factor.range.start;
      leaves.push_back(std::move(leaf));
    }
  }
  return leaves;
}

}  // namespace poise
