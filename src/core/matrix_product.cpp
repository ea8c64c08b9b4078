// Matrix::multiply, for each kind of storage.
#include <array>
#include <cmath>

#include "core/check.hpp"
#include "core/fetch_ahead.hpp"
#include "core/parallel.hpp"
#include "core/product_kernels.hpp"
#include "core/vectors.hpp"
#include "poise/core/matrix.hpp"

namespace poise {
namespace {

Block<const double> storage_of(const Matrix& a) {
  return {a.values().data(), a.lines(), a.length(), a.length()};
}

double* magnitude_at(const ProductOptions& options, Index i) {
  return options.magnitude.empty() ? nullptr : &options.magnitude[i];
}

// With this few nonzeros in `v`, picking out their entries beats reading whole rows.
constexpr Index most_picked = 256;
bool worth_picking(Index nonzeros, Index length) {
  return nonzeros <= std::min(most_picked, length / 12);
}

void pick_from_dense_rows(const Matrix& a, In v, Out out, const ProductOptions& options) {
  std::array<Index, most_picked> picked{};
  Index count = 0;
  for (Index j = 0; j < v.size(); ++j) {
    if (v[j] != 0) picked[count++] = j;
  }
  parallel_split(a.rows(), 8 * count * a.rows(), options.threads, [&](Range rows) {
    for (Index i = rows.start; i < rows.start + rows.size; ++i) {
      const In row = a.line(i);
      double total = 0;
      double size = 0;
      for (const Index j : std::span(picked).first(count)) {
        const double term = (row[j] - options.shift) * v[j];
        total += term;
        size += std::abs(term);
      }
      out[i] = total;
      if (!options.magnitude.empty()) options.magnitude[i] = size;
    }
  });
}

void multiply_dense_rows(const Matrix& a, In v, Out out, const ProductOptions& options) {
  if (worth_picking(1, v.size()) && worth_picking(survey(v).nonzeros, v.size())) {
    pick_from_dense_rows(a, v, out, options);
    return;
  }
  parallel_split(a.rows(), a.values().size(), options.threads, [&](Range rows) {
    kernels<ProductKernels>().dot_rows(storage_of(a).rows_in(rows), options.shift, v.data(),
                                       &out[rows.start], magnitude_at(options, rows.start));
  });
}

void multiply_dense_columns(const Matrix& a, In v, Out out, const ProductOptions& options) {
  parallel_split(a.rows(), survey(v).nonzeros * a.rows(), options.threads, [&](Range rows) {
    kernels<ProductKernels>().add_rows(storage_of(a).columns_in(rows), options.shift, v.data(),
                                       &out[rows.start], magnitude_at(options, rows.start));
  });
}

void dot_sparse_rows(const Matrix& a, Range rows, In v, double start, Out out) {
  for (Index i = rows.start; i < rows.start + rows.size; ++i) {
    const double* entry = a.line(i).data();
    fetch_ahead(entry);
    fetch_ahead(a.positions(i).data());
    double total = start;
    for (const Index j : a.positions(i)) total += *entry++ * v[j];
    out[i] = total;
  }
}

// Starts from the product with the all-zero matrix, and corrects it for each stored entry.
void multiply_sparse(const Matrix& a, In v, Out out, const ProductOptions& options) {
  const double shift = options.shift;
  const Out magnitude = options.magnitude;
  const double start = shift == 0 ? 0 : -shift * sum(v);
  if (a.order() == Order::row_major && magnitude.empty()) {
    parallel_split(a.rows(), 8 * a.values().size(), options.threads,
                   [&](Range rows) { dot_sparse_rows(a, rows, v, start, out); });
    return;
  }
  fill(out, start);
  if (!magnitude.empty()) {
    double total = 0;
    for (const double weight : v) total += std::abs(weight);
    fill(magnitude, std::abs(shift) * total);
  }
  const auto add = [&](Index i, double entry, double weight) {
    out[i] += entry * weight;
    if (magnitude.empty()) return;
    magnitude[i] += (std::abs(entry - shift) - std::abs(shift)) * std::abs(weight);
  };
  if (a.order() == Order::row_major) {
    parallel_split(a.rows(), 8 * a.values().size(), options.threads, [&](Range rows) {
      for (Index i = rows.start; i < rows.start + rows.size; ++i) {
        const double* entry = a.line(i).data();
        for (const Index j : a.positions(i)) add(i, *entry++, v[j]);
      }
    });
    return;
  }
  for (Index j = 0; j < a.columns(); ++j) {
    if (v[j] == 0) continue;
    const double* entry = a.line(j).data();
    for (const Index i : a.positions(j)) add(i, *entry++, v[j]);
  }
}

}  // namespace

void Matrix::multiply(In v, Out out, const ProductOptions& options) const {
  if (v.size() != columns() || out.size() != rows() ||
      !(options.magnitude.empty() || options.magnitude.size() == rows())) {
    refuse("a matrix of ", rows(), " x ", columns(), " cannot take a vector of ", v.size(),
           " entries to one of ", out.size());
  }
  if (is_sparse()) {
    multiply_sparse(*this, v, out, options);
  } else if (order_ == Order::row_major) {
    multiply_dense_rows(*this, v, out, options);
  } else {
    multiply_dense_columns(*this, v, out, options);
  }
}

}  // namespace poise
