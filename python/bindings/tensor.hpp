// Arrays with any number of dimensions.
#pragma once

#include "bindings.hpp"

namespace poise::python {

/// A C-contiguous float64 array.
class Tensor final {
 public:
  /// The caller's numbers, read in place if they are already such an array. `name` starts any
  /// message.
  Tensor(nb::handle source, const char* name);
  /// A new vector or matrix, to be written.
  explicit Tensor(Index size);
  Tensor(Index rows, Index columns);
  /// A new array, to be written, with the shape of the first `dimensions` of `like`.
  Tensor(const Tensor& like, int dimensions);

  [[nodiscard]] int dimensions() const;
  [[nodiscard]] Index length(int axis) const;
  /// Only a new array may be written.
  [[nodiscard]] Out view() const { return view_; }
  /// The array, or a float if it has no dimensions.
  [[nodiscard]] Array result() const;

 private:
  nb::object array_;
  Out view_;
};

/// The bytes of a plain, contiguous vector of bools; empty for anything else.
std::span<const std::uint8_t> bools_in(nb::handle source);

}  // namespace poise::python
