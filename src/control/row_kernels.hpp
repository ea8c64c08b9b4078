// The inner loops of fits: each row of features meets a short row of numbers, one for each action.
#pragma once

#include "control/dense.hpp"
#include "control/packed_vector.hpp"
#include "poise/core/interrupt.hpp"
#include "poise/core/matrix.hpp"

namespace poise {

/// Some rows of a sparse matrix. The i-th of them goes with the i-th short row.
struct ChosenRows {
  SparseView matrix;
  std::span<const Index> rows;
  Index columns = 0;
};

/// A sparse matrix whose rows are taken four at a time. The entries of a slice are interleaved and
/// padded with zeros, so its rows are summed together, with no branch that depends on the row.
struct SliceLayout {
  /// Where each slice's entries end.
  std::vector<Index> ends;
  std::vector<std::uint32_t> columns;
};
struct RowSlices : SliceLayout {
  PackedVector values;
};

/// A sparse matrix whose rows are taken four at a time, for rows that have columns in common, as a
/// state's actions lead to the same few states. Each listed column has a value for all four.
struct SharedColumns {
  /// Where the columns of each four rows end.
  std::vector<Index> ends;
  std::vector<std::uint32_t> columns;
  PackedVector values;
};

/// In bands, the rows are taken this many at a time. A band has an entry in each, in neighbouring
/// columns, and only the first column is listed, plus `band_rows`.
inline constexpr Index band_rows = 16;

/// Every `width` and `stride` is padded.
struct RowKernels {
  /// out_i = sum_j phi_ij table_j.
  void (*combine)(const ChosenRows& phi, const double* table, Index width, double* out);
  /// table_j += sum_i phi_ij weights_i in_i. Null weights are 1.
  void (*spread)(const ChosenRows& phi, const double* weights, const double* in, Index width,
                 double* table);
  /// table_{j (j + 1) / 2 + l} += sum_i phi_ij phi_il in_i, for l <= j.
  void (*spread_pairs)(const ChosenRows& phi, const double* in, Index width, double* table);
  /// Replaces each row of `count` scores by their softmax, and writes the logarithm of the sum of
  /// their exponentials to `logs`. `room` is as long as that.
  void (*softmax)(Out scores, Index count, Out logs, Out room);
  /// out = weights * (offsets + factor * matrix x), entry by entry.
  void (*back_up)(const SharedColumns& matrix, const double* x, double factor,
                  const double* offsets, const double* weights, double* out);
  /// out = matrix table, for a table with rows of 4 numbers.
  void (*combine_fours)(const RowSlices& matrix, const double* table, double* out);
  /// The greatest of the first `count` numbers in each row of that product.
  void (*top_of_fours)(const RowSlices& matrix, const double* table, Index count, double* out);
  /// out = matrix x, without entries below 1e-150, which would soon be slow subnormals.
  void (*flow)(const SliceLayout& matrix, const double* values, const double* x, double* out);
  /// The same. A block of rows whose `arrivals` lie after `step` is 0, and is left out.
  void (*flow_by_bands)(const SliceLayout& matrix, const Index* arrivals, Index step,
                        const double* values, const double* x, double* out);
  /// out += sum_k weights_k (x_k - origin + factor r_k), for k below 4.
  void (*add_offsets)(const double* weights, const double* const* x, In origin, double factor,
                      const double* const* r, Out out);
  /// out_k = <r_k, v>, for k below 4.
  void (*four_dots)(const double* const* r, In v, double* out);
  /// Writes the places of the entries that are not 0, and returns how many there are.
  Index (*find_nonzeros)(In row, std::int32_t* places);

  static const RowKernels baseline, avx2;
};

}  // namespace poise
