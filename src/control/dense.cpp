#include "control/dense.hpp"

namespace poise {

void add_product(double factor, In a, In b, Index columns, Out out, bool transpose_a) {
  if (b.empty() || out.empty()) return;
  multiply({.out = into(out, columns),
            .a = rows_of(a, (transpose_a ? out.size() : b.size()) / columns),
            .b = rows_of(b, columns),
            .base = out.data(),
            .factor = factor,
            .transpose_a = transpose_a});
}

Vector product_of(In a, In b, Index columns, bool transpose_a) {
  Vector out(a.size() / (b.size() / columns) * columns);
  add_product(1, a, b, columns, out, transpose_a);
  return out;
}

Vector transpose_of(In matrix, Index columns) {
  const Index rows = matrix.size() / columns;
  Vector turned(matrix.size());
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) turned[j * rows + i] = matrix[i * columns + j];
  }
  return turned;
}

Vector identity_matrix(Index side, double diagonal) {
  Vector entries(side * side);
  for (Index i = 0; i < side; ++i) entries[i * (side + 1)] = diagonal;
  return entries;
}

double trace_of(Block<const double> square) {
  double total = 0;
  for (Index i = 0; i < square.rows; ++i) total += square.row(i)[i];
  return total;
}

void solve_columns(const CholeskyFactor& factor, Out matrix, Index columns) {
  Vector column(matrix.size() / columns);
  for (Index a = 0; a < columns; ++a) {
    restride(matrix.subspan(a), columns, column, 1, 1);
    factor.solve(column);
    restride(column, 1, matrix.subspan(a), columns, 1);
  }
}

Vector inverse_root(CholeskyFactor& factor, Index n) {
  Vector inverse(n * n);
  for (Index i = 0; i < n; ++i) {
    if (!factor.kept(i)) continue;
    Vector column(i);
    for (Index j = 0; j < i; ++j) column[j] = factor(j, i);
    inverse[i * n + i] = 1 / factor(i, i);
    multiply({.out = {&inverse[i * n], 1, i, n},
              .a = {column.data(), 1, i, i},
              .b = {inverse.data(), i, i, n},
              .factor = -inverse[i * n + i],
              .b_above = 0});
  }
  return inverse;
}

void restride(In from, Index from_stride, Out to, Index to_stride, Index width) {
  for (Index i = 0; i * from_stride < from.size(); ++i) {
    for (Index a = 0; a < width; ++a) to[i * to_stride + a] = from[i * from_stride + a];
  }
}

}  // namespace poise
