#include "games/tableau.hpp"

#include <array>

#include "core/parallel.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// out = -(sum over the waiting pivots p of factors[p][k] * vectors[p]).
void waiting_change(Block<double> vectors, Block<double> factors, Index k, Out out) {
  std::array<double, Tableau::batch> weights{};
  for (Index p = 0; p < factors.rows; ++p) weights[p] = -factors.row(p)[k];
  kernels<ProductKernels>().add_rows(vectors.read_only(), 0, weights.data(), out.data(), nullptr);
}

void clear_column(Block<double> block, Index j) {
  for (Index i = 0; i < block.rows; ++i) block.row(i)[j] = 0;
}

Vector flattened(Block<double> block) {
  Vector values(block.rows * block.columns);
  for (Index i = 0; i < block.rows; ++i) {
    std::copy_n(block.row(i), block.columns, values.data() + i * block.columns);
  }
  return values;
}

void unflatten(In values, Block<double> block) {
  for (Index i = 0; i < block.rows; ++i) {
    std::copy_n(values.data() + i * block.columns, block.columns, block.row(i));
  }
}

}  // namespace

Tableau::Tableau(Shape shape, Shape largest, int threads) : largest_(largest), threads_(threads) {
  reserve(shape);
}

void Tableau::reserve(Shape shape) {
  const Block<double> old = entries();
  if (shape.rows > capacity_.rows || shape.columns > capacity_.columns) {
    const auto with_room = [](Index size, Index most) { return std::min(size + size / 8, most); };
    capacity_ = {with_room(shape.rows, largest_.rows), with_room(shape.columns, largest_.columns)};
    // Rows an odd number of cache lines apart keep a column from crowding a few cache sets.
    const Index stride = ((capacity_.columns + 7) / 8 | 1U) * 8;
    auto memory = make_buffer<double>((capacity_.rows + batch) * stride + batch * capacity_.rows);
    entries_ = {memory.get(), 0, 0, stride};
    waiting_rows_ = {entries_.row(capacity_.rows), 0, 0, stride};
    waiting_columns_ = {waiting_rows_.row(batch), 0, 0, capacity_.rows};
    for (Index i = 0; i < old.rows; ++i) std::copy_n(old.row(i), old.columns, entries_.row(i));
    memory_ = std::move(memory);
  }
  entries_.rows = waiting_columns_.columns = shape.rows;
  entries_.columns = waiting_rows_.columns = shape.columns;
}

Block<double> Tableau::entries() {
  if (waiting_rows_.rows == 0) return entries_;
  // Equal panels, in an even number once there are two, share out well among threads.
  const Index panels = rows() < 192 ? 1 : (rows() / 768 + 1) * 2;
  parallel_for(rows(), (rows() / panels / 4 + 1) * 4, threads_, [&](Range panel) {
    kernels<ProductKernels>().subtract_product(entries_.rows_in(panel),
                                               waiting_columns_.columns_in(panel).read_only(), true,
                                               waiting_rows_.read_only());
  });
  waiting_rows_.rows = waiting_columns_.rows = 0;
  return entries_;
}

void Tableau::read_row(Index i, Out row) {
  waiting_change(waiting_rows_, waiting_columns_, i, row);
  add_scaled(row, 1, {entries_.row(i), columns()}, row);
}

void Tableau::read_column(Index j, Out column) {
  waiting_change(waiting_columns_, waiting_rows_, j, column);
  for (Index i = 0; i < rows(); ++i) column[i] += entries_.row(i)[j];
}

void Tableau::pivot(Index i, Index j, Out row, Out column) {
  const double inverse = 1 / row[j];
  column[i] = -1;
  scale(inverse, column, column);
  row[j] = 1;

  std::fill_n(entries_.row(i), columns(), 0.0);
  clear_column(waiting_columns_, i);
  clear_column(entries_, j);
  clear_column(waiting_rows_, j);
  std::copy(row.begin(), row.end(), waiting_rows_.row(waiting_rows_.rows++));
  std::copy(column.begin(), column.end(), waiting_columns_.row(waiting_columns_.rows++));
  if (waiting_rows_.rows == batch) entries();
}

Block<double> Tableau::append_rows(Index count) {
  reserve({rows() + count, columns()});
  return entries_.rows_in({rows() - count, count});
}

Block<double> Tableau::append_columns(Index count) {
  reserve({rows(), columns() + count});
  return entries_.columns_in({columns() - count, count});
}

// The waiting pivots are saved as they are: applying them early would change the rounding.
void Tableau::visit(Fields& fields) {
  Shape shape{rows(), columns()};
  Index waiting = waiting_rows_.rows;
  fields.index("rows", shape.rows, largest_.rows + 1);
  fields.index("columns", shape.columns, largest_.columns + 1);
  fields.index("waiting", waiting, batch);
  Vector values = flattened(entries_);
  fields.growing("entries", values);
  if (fields.loading()) {
    fields.require(shape.rows >= rows() && shape.columns >= columns() &&
                   values.size() == shape.rows * shape.columns);
    reserve(shape);
    unflatten(values, entries_);
    waiting_rows_.rows = waiting_columns_.rows = waiting;
  }
  for (const auto& [name, block] :
       {std::pair("waiting_rows", waiting_rows_), {"waiting_columns", waiting_columns_}}) {
    values = flattened(block);
    fields(name, values);
    unflatten(values, block);
  }
}

}  // namespace poise
