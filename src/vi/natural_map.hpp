#pragma once

#include "poise/geometry/product.hpp"

namespace poise {

/// The natural map x - project(x - f) of a set. On boxes and simplices, also as factors of a
/// product, it never forms x - f, and so loses no digit of a small f to a large x.
class NaturalMap final {
 public:
  explicit NaturalMap(const SetPtr& set) : parts_(leaves_of(set)) {}

  /// Writes the map for a finite `f`. `scratch` is as long as `x`.
  void apply(In x, In f, Out map, Out scratch) const { measure(x, f, map, scratch, {}); }

  /// The same, for an `f` whose entries may each be off by `error`. Overwrites that with numbers
  /// whose norm bounds the error in the map, rounding included.
  void measure(In x, In f, Out map, Out scratch, Out error) const;

 private:
  std::vector<Factor> parts_;
};

}  // namespace poise
