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
  void (*back_up)(const RowSlices& matrix, const double* x, double factor, const double* offsets,
                  const double* weights, double* out);
  /// out = matrix x, without entries below 1e-150, which would soon be slow subnormals.
  void (*flow)(const SliceLayout& matrix, const double* values, const double* x, double* out);
  /// The same. A block of rows whose `arrivals` lie after `step` is 0, and is left out.
  void (*flow_by_bands)(const SliceLayout& matrix, const Index* arrivals, Index step,
                        const double* values, const double* x, double* out);
  /// out += weight * (x - origin + factor * r).
  void (*add_offset)(double weight, In x, In origin, double factor, In r, Out out);
  /// Writes the places of the entries that are not 0, and returns how many there are.
  Index (*find_nonzeros)(In row, std::int32_t* places);

  static const RowKernels baseline, avx2;
};

}  // namespace poise
