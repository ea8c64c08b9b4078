// Products of dense matrices that fit the cache. Unlike Eigen's, they pack nothing, which is
// quicker at these sizes, and they skip the zeros outside a band.
#pragma once

#include "core/cholesky_factor.hpp"
#include "core/dispatch.hpp"
#include "core/product_kernels.hpp"

namespace poise {

/// `width` rounded up to whole packs. The short rows are stored this far apart, padded with zeros.
constexpr Index padded(Index width) { return (width + 3) / 4 * 4; }

/// As the width of a band.
inline constexpr Index unbanded = Index{1} << 30U;

/// out = base + factor a b. The zeros outside a band must be stored, since some are read.
struct DenseProduct {
  Block<double> out;
  Block<const double> a;
  Block<const double> b;
  /// Laid out as `out`, and it may be that. Null is 0.
  const double* base = nullptr;
  double factor = 1;
  bool transpose_a = false;
  /// How far below, or above, the diagonal a factor has entries other than 0.
  Index a_below = unbanded;
  Index b_below = unbanded;
  Index b_above = unbanded;
  /// Entries further above the diagonal are not wanted. A multiple of 4.
  Index out_above = unbanded;
};

/// The side of a square is padded.
struct DenseKernels {
  void (*multiply)(const DenseProduct& product);
  void (*transpose)(Index side, const double* square, double* out);
  /// Makes a square symmetric, from its lower triangle.
  void (*mirror_lower)(Index side, double* square);

  static const DenseKernels baseline, avx2, avx512;
};

inline void multiply(const DenseProduct& product) { kernels<DenseKernels>().multiply(product); }

/// Row-major entries as a matrix.
inline Block<const double> rows_of(In entries, Index columns) {
  return {entries.data(), entries.size() / columns, columns, columns};
}
inline Block<double> into(Out entries, Index columns) {
  return {entries.data(), entries.size() / columns, columns, columns};
}

/// out += factor a b, or factor a' b, for row-major matrices; `out` has `columns`.
void add_product(double factor, In a, In b, Index columns, Out out, bool transpose_a = false);
/// The same product, by itself.
Vector product_of(In a, In b, Index columns, bool transpose_a = false);
Vector transpose_of(In matrix, Index columns);
Vector identity_matrix(Index side, double diagonal = 1);
double trace_of(Block<const double> square);
/// Replaces each column of a row-major matrix by the solution for that right-hand side.
void solve_columns(const CholeskyFactor& factor, Out matrix, Index columns);
/// The inverse of U', for a matrix U'U of `n` rows that has been factored. The row of an unknown
/// that was not kept is 0.
Vector inverse_root(CholeskyFactor& factor, Index n);

/// Copies rows of `width` numbers between arrays in which they start `from_stride` and `to_stride`
/// apart.
void restride(In from, Index from_stride, Out to, Index to_stride, Index width);

}  // namespace poise
