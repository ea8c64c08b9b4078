// The inner loops of products with dense matrices.
#pragma once

#include "poise/core/types.hpp"

namespace poise {

/// A block of a row-major array whose rows start `stride` apart.
template <class T>
struct Block {
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index stride = 0;

  [[nodiscard, gnu::always_inline]] T* row(Index i) const { return data + i * stride; }
  [[nodiscard]] Block rows_in(Range range) const {
    return {row(range.start), range.size, columns, stride};
  }
  [[nodiscard]] Block columns_in(Range range) const {
    return {data + range.start, rows, range.size, stride};
  }
  [[nodiscard]] Block<const T> read_only() const { return {data, rows, columns, stride}; }
};

/// Where a kernel takes a `magnitude`, it is null or receives the same product of absolute values.
struct ProductKernels {
  /// out = (A - shift) v.
  void (*dot_rows)(Block<const double> a, double shift, const double* v, double* out,
                   double* magnitude);
  /// out = (A - shift)' v, reading only the rows where v is not zero.
  void (*add_rows)(Block<const double> a, double shift, const double* v, double* out,
                   double* magnitude);
  /// C -= A B, or C -= A' B if `transpose_a`.
  void (*subtract_product)(Block<double> c, Block<const double> a, bool transpose_a,
                           Block<const double> b);

  static const ProductKernels baseline, avx2;
};

}  // namespace poise
