#include "poise/core/matrix.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/check.hpp"
#include "core/parallel.hpp"
#include "poise/core/digest.hpp"

namespace poise {
namespace {

Matrix from_rows(std::initializer_list<std::initializer_list<double>> rows) {
  const Index columns = rows.size() == 0 ? 0 : rows.begin()->size();
  Vector values;
  for (const auto& row : rows) {
    if (row.size() != columns) {
      refuse("a row has ", row.size(), " entries where the first has ", columns);
    }
    values.insert(values.end(), row);
  }
  return Matrix::dense({rows.size(), columns}, std::move(values));
}

void check_sparse_shape(Shape shape) {
  if (std::max(shape.rows, shape.columns) > INT32_MAX) {
    refuse("a sparse matrix of ", shape.rows, " x ", shape.columns, " is past the limit of ",
           INT32_MAX, " a side");
  }
}

}  // namespace

Matrix::Matrix(std::initializer_list<std::initializer_list<double>> rows)
    : Matrix(from_rows(rows)) {}

Matrix Matrix::dense(Shape shape, Vector values, Order order) {
  const auto owner = std::make_shared<const Vector>(std::move(values));
  return view(shape, *owner, order, owner);
}

Matrix Matrix::compressed(Shape shape, SparseStorage storage, Order order) {
  const auto owner = std::make_shared<const SparseStorage>(std::move(storage));
  return view(shape, {owner->starts, owner->indices, owner->values}, order, owner);
}

Matrix Matrix::sparse(Shape shape, std::span<const Entry> entries) {
  check_sparse_shape(shape);
  std::vector<Entry> sorted(entries.begin(), entries.end());
  const auto place = [](const Entry& entry) { return std::pair(entry.row, entry.column); };
  std::stable_sort(sorted.begin(), sorted.end(),
                   [&](const Entry& a, const Entry& b) { return place(a) < place(b); });
  SparseStorage storage{std::vector<std::int64_t>(shape.rows + 1), {}, {}};
  for (Index k = 0; k < sorted.size(); ++k) {
    const Entry& entry = sorted[k];
    if (entry.row >= shape.rows || entry.column >= shape.columns) {
      refuse("entry (", entry.row, ", ", entry.column, ") lies outside a matrix of ", shape.rows,
             " x ", shape.columns, "; indices start at 0");
    }
    if (k > 0 && place(sorted[k - 1]) == place(entry)) {
      storage.values.back() += entry.value;
      continue;
    }
    ++storage.starts[entry.row + 1];
    storage.indices.push_back(static_cast<std::int32_t>(entry.column));
    storage.values.push_back(entry.value);
  }
  std::partial_sum(storage.starts.begin(), storage.starts.end(), storage.starts.begin());
  return compressed(shape, std::move(storage), Order::row_major);
}

Matrix Matrix::view(Shape shape, In values, Order order, std::shared_ptr<const void> owner) {
  Index cells = 0;
  if (__builtin_mul_overflow(shape.rows, shape.columns, &cells) || cells != values.size()) {
    refuse(values.size(), " values do not fill a matrix of ", shape.rows, " x ", shape.columns);
  }
  return {shape, {{}, {}, values}, order, std::move(owner)};
}

Matrix Matrix::view(Shape shape, SparseView storage, Order order,
                    std::shared_ptr<const void> owner) {
  check_sparse_shape(shape);
  Matrix matrix(shape, storage, order, std::move(owner));
  const auto& [starts, indices, values] = storage;
  if (starts.size() != matrix.lines() + 1 || starts.front() != 0 ||
      !std::is_sorted(starts.begin(), starts.end()) ||
      std::cmp_not_equal(starts.back(), values.size()) || indices.size() != values.size()) {
    refuse("a sparse matrix with ", matrix.lines(), " lines needs ", matrix.lines() + 1,
           " starts that rise from 0 to the number of values, and one index for each value");
  }
  for (Index k = 0; k < matrix.lines(); ++k) {
    std::int32_t previous = -1;
    for (const std::int32_t position : matrix.positions(k)) {
      if (position <= previous || std::cmp_greater_equal(position, matrix.length())) {
        refuse("line ", k, " of the sparse matrix has index ", position,
               "; a line's indices must increase and lie in [0, ", matrix.length(), ")");
      }
      previous = position;
    }
  }
  return matrix;
}

double Matrix::operator()(Index row, Index column) const {
  const auto [k, position] =
      order_ == Order::row_major ? std::pair(row, column) : std::pair(column, row);
  if (!is_sparse()) return line(k)[position];
  const auto stored = positions(k);
  const auto found =
      std::lower_bound(stored.begin(), stored.end(), static_cast<std::int32_t>(position));
  if (found == stored.end() || std::cmp_not_equal(*found, position)) return 0;
  return line(k)[static_cast<Index>(found - stored.begin())];
}

std::uint64_t Matrix::fingerprint() const {
  Digest digest;
  digest.add(rows()).add(columns()).add(static_cast<Index>(order_));
  return digest.add_all(storage_.starts).add_all(storage_.indices).add_all(values()).value();
}

Matrix Matrix::transposed() const {
  const Order other = order_ == Order::row_major ? Order::column_major : Order::row_major;
  return {{columns(), rows()}, storage_, other, owner_};
}

Matrix Matrix::to_dense() const {
  if (!is_sparse()) return *this;
  Vector cells(rows() * columns());
  for (Index k = 0; k < lines(); ++k) {
    const double* value = line(k).data();
    for (const Index position : positions(k)) cells[k * length() + position] = *value++;
  }
  return dense(shape_, std::move(cells), order_);
}

Matrix Matrix::to_sparse() const {
  if (is_sparse()) return *this;
  check_sparse_shape(shape_);
  SparseStorage storage{{0}, {}, {}};
  for (Index k = 0; k < lines(); ++k) {
    std::int32_t position = 0;
    for (const double value : line(k)) {
      if (value != 0) {
        storage.indices.push_back(position);
        storage.values.push_back(value);
      }
      ++position;
    }
    storage.starts.push_back(static_cast<std::int64_t>(storage.values.size()));
  }
  return compressed(shape_, std::move(storage), order_);
}

void Matrix::gather(std::span<const Index> rows, std::span<const Index> columns, double* out,
                    Index stride, int threads) const {
  const bool by_rows = order_ == Order::row_major;
  const auto wanted_lines = by_rows ? rows : columns;
  const auto wanted = by_rows ? columns : rows;
  const Index line_step = by_rows ? stride : 1;
  const Index step = by_rows ? 1 : stride;

  const Index unwanted = wanted.size();
  std::vector<Index> slot(is_sparse() ? length() : 0, unwanted);
  if (is_sparse()) {
    for (Index q = 0; q < wanted.size(); ++q) slot[wanted[q]] = q;
  }
  const auto copy_line = [&](Index p) {
    const double* value = line(wanted_lines[p]).data();
    double* const target = out + p * line_step;
    if (!is_sparse()) {
      for (Index q = 0; q < wanted.size(); ++q) target[q * step] = value[wanted[q]];
      return;
    }
    for (Index q = 0; q < wanted.size(); ++q) target[q * step] = 0;
    for (const Index position : positions(wanted_lines[p])) {
      if (slot[position] != unwanted) target[slot[position] * step] = *value;
      ++value;
    }
  };
  parallel_split(wanted_lines.size(), 4 * rows.size() * columns.size(), threads, [&](Range share) {
    for (Index p = share.start; p < share.start + share.size; ++p) copy_line(p);
  });
}

}  // namespace poise
