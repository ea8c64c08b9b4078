#pragma once

#include "core/buffer.hpp"
#include "core/product_kernels.hpp"
#include "poise/core/matrix.hpp"
#include "poise/core/state.hpp"

namespace poise {

/// A dense simplex tableau T: the variables on its rows equal a constant less T times those on its
/// columns. A pivot swaps a row's variable with a column's.
///
/// Each pivot changes all of T by a rank-one term. Applied one by one those run at the speed of
/// memory, so they wait, and are applied in batches as one matrix product.
class Tableau final {
 public:
  static constexpr Index batch = 48;

  /// The entries start undefined. `largest` is the shape to which it could ever grow.
  Tableau(Shape shape, Shape largest, int threads);

  [[nodiscard]] Index rows() const { return entries_.rows; }
  [[nodiscard]] Index columns() const { return entries_.columns; }

  /// The entries, with every pivot so far applied.
  Block<double> entries();

  void read_row(Index i, Out row);
  void read_column(Index j, Out column);

  /// Pivots on (i, j), given that row and column as read. They become the vectors of the change:
  /// with row i and column j set to 0 first, T loses column * row.
  void pivot(Index i, Index j, Out row, Out column);

  /// Adds rows or columns, and returns their block, whose entries start undefined.
  Block<double> append_rows(Index count);
  Block<double> append_columns(Index count);

  /// Loading takes on the saved shape.
  void visit(Fields& fields);

 private:
  void reserve(Shape shape);

  Shape largest_;
  int threads_;
  Shape capacity_;
  Buffer<double> memory_;
  Block<double> entries_;
  // The waiting pivots: row p of each holds a vector of pivot p.
  Block<double> waiting_columns_;
  Block<double> waiting_rows_;
};

}  // namespace poise
