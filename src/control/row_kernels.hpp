// The inner loops of fits: each row of features meets a short row of numbers, one for each action.
#pragma once

#include "poise/core/matrix.hpp"

namespace poise {

/// `width` rounded up to whole packs. The short rows are stored this far apart, padded with zeros.
constexpr Index padded(Index width) { return (width + 3) / 4 * 4; }

/// Some rows of a sparse matrix. The i-th of them goes with the i-th short row.
struct ChosenRows {
  SparseView matrix;
  std::span<const Index> rows;
};

/// Every `width` and `stride` is padded.
struct RowKernels {
  /// out_i = sum_j phi_ij table_j.
  void (*combine)(const ChosenRows& phi, const double* table, Index width, double* out);
  /// table_j += sum_i phi_ij in_i.
  void (*spread)(const ChosenRows& phi, const double* in, Index width, double* table);
  /// table_{j (j + 1) / 2 + l} += sum_i phi_ij phi_il in_i, for l <= j.
  void (*spread_pairs)(const ChosenRows& phi, const double* in, Index width, double* table);
  /// Replaces values of at most 0 by their exponentials.
  void (*exponentials)(Out values);
  /// row[j] -= sum_{k < i} upper[k][i] upper[k][j], from the pack that holds j = i on, where `row`
  /// is upper[i].
  void (*eliminate)(double* upper, Index stride, Index i);

  static const RowKernels baseline, avx2;
};

}  // namespace poise
