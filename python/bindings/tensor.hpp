// Arrays with any number of dimensions, through the buffer protocol.
#pragma once

#include "bindings.hpp"

namespace poise::python {

/// A C-contiguous float64 array, held open.
class Tensor final {
 public:
  /// The caller's numbers, read in place if they are already such an array. `name` starts any
  /// message.
  Tensor(nb::handle source, const char* name);
  /// A new array, to be written, with the shape of the first `dimensions` of `like`.
  Tensor(const Tensor& like, int dimensions);
  ~Tensor() { PyBuffer_Release(&buffer_); }
  Tensor(const Tensor&) = delete;
  Tensor& operator=(const Tensor&) = delete;

  [[nodiscard]] int dimensions() const { return buffer_.ndim; }
  [[nodiscard]] Index length(int axis) const { return static_cast<Index>(buffer_.shape[axis]); }
  /// Only a new array may be written.
  [[nodiscard]] Out view() const {
    return {static_cast<double*>(buffer_.buf), static_cast<Index>(buffer_.len) / sizeof(double)};
  }
  /// The array, or a float if it has no dimensions.
  [[nodiscard]] Array result() const;

 private:
  Py_buffer buffer_{};
};

}  // namespace poise::python
