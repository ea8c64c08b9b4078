#pragma once

#include "poise/geometry/set.hpp"

namespace poise {

/// One set of a product, and where its coordinates lie in the product's.
struct Factor {
  SetPtr set;
  Range range;
};

/// The Cartesian product: a point is the factors' points, one after another.
class Product final : public Set {
 public:
  explicit Product(const std::vector<SetPtr>& sets);

  [[nodiscard]] const std::vector<Factor>& factors() const { return factors_; }

  [[nodiscard]] Index dim() const override { return dim_; }
  [[nodiscard]] double violation(In x) const override;
  void project(In point, Out nearest) const override;
  std::optional<double> linear_min(In g, Out y) const override;
  [[nodiscard]] double diameter() const override;
  [[nodiscard]] Vector center() const override;

 private:
  std::vector<Factor> factors_;
  Index dim_ = 0;
};

/// The factors of a product, or any other set as its own single factor.
std::vector<Factor> factors_of(const SetPtr& set);

/// The same through any nesting of products, so that none of the sets is a product.
std::vector<Factor> leaves_of(const SetPtr& set);

}  // namespace poise
