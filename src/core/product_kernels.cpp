#include "core/product_kernels.hpp"

#include <array>

#include "core/eigen.hpp"
#include "core/fetch_ahead.hpp"
#include "core/simd.hpp"

namespace poise::POISE_ISA {
namespace {

// Rows are taken this many at a time, to load `v` or store `out` once for all of them.
constexpr Index group = 4;

template <Index count, bool with_magnitude>
void dot_group(Block<const double> a, Index first, double shift, const double* v, double* out,
               double* magnitude) {
  std::array<Doubles, count> sums{};
  std::array<Doubles, count> sizes{};
  sweep(a.columns, [&](auto at) {
    const Doubles weight = at.load(v);
    for (Index k = 0; k < count; ++k) {
      fetch_ahead(a.row(first + k) + at.start);
      const Doubles entry = at.load(a.row(first + k)) - shift;
      sums[k] += entry * weight;
      if constexpr (with_magnitude) sizes[k] += abs(entry) * abs(weight);
    }
  });
  for (Index k = 0; k < count; ++k) {
    out[first + k] = sum_of(sums[k]);
    if constexpr (with_magnitude) magnitude[first + k] = sum_of(sizes[k]);
  }
}

template <bool with_magnitude>
void dot_all(Block<const double> a, double shift, const double* v, double* out, double* magnitude) {
  Index i = 0;
  for (; i + group <= a.rows; i += group) {
    dot_group<group, with_magnitude>(a, i, shift, v, out, magnitude);
  }
  for (; i < a.rows; ++i) dot_group<1, with_magnitude>(a, i, shift, v, out, magnitude);
}

template <Index count, bool with_magnitude>
void add_group(Block<const double> a, const Index* which, double shift, const double* v,
               double* out, double* magnitude) {
  std::array<const double*, count> rows{};
  std::array<Doubles, count> weights{};
  for (Index k = 0; k < count; ++k) {
    rows[k] = a.row(which[k]);
    weights[k] = splat(v[which[k]]);
  }
  sweep(a.columns, [=](auto at) {
    Doubles total = at.load(out);
    Doubles size{};
    for (Index k = 0; k < count; ++k) {
      const Doubles entry = at.load(rows[k]) - shift;
      total += weights[k] * entry;
      if constexpr (with_magnitude) size += abs(weights[k]) * abs(entry);
    }
    at.store(out, total);
    if constexpr (with_magnitude) at.store(magnitude, at.load(magnitude) + size);
  });
}

template <bool with_magnitude>
void add_all(Block<const double> a, double shift, const double* v, double* out, double* magnitude) {
  std::memset(out, 0, a.columns * sizeof(double));
  if constexpr (with_magnitude) std::memset(magnitude, 0, a.columns * sizeof(double));
  std::array<Index, group> waiting{};
  Index count = 0;
  for (Index i = 0; i < a.rows; ++i) {
    waiting[count] = i;
    count += v[i] != 0 ? 1 : 0;
    if (count < group) continue;
    add_group<group, with_magnitude>(a, waiting.data(), shift, v, out, magnitude);
    count = 0;
  }
  for (Index k = 0; k < count; ++k) {
    add_group<1, with_magnitude>(a, &waiting[k], shift, v, out, magnitude);
  }
}

void dot_rows(Block<const double> a, double shift, const double* v, double* out,
              double* magnitude) {
  (magnitude != nullptr ? dot_all<true> : dot_all<false>)(a, shift, v, out, magnitude);
}

void add_rows(Block<const double> a, double shift, const double* v, double* out,
              double* magnitude) {
  (magnitude != nullptr ? add_all<true> : add_all<false>)(a, shift, v, out, magnitude);
}

template <class T>
auto matrix_view(Block<T> a) {
  using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Viewed = std::conditional_t<std::is_const_v<T>, const Rows, Rows>;
  return Eigen::Map<Viewed, 0, Eigen::OuterStride<>>(a.data, to_eigen(a.rows), to_eigen(a.columns),
                                                     Eigen::OuterStride<>(to_eigen(a.stride)));
}

void subtract_product(Block<double> c, Block<const double> a, bool transpose_a,
                      Block<const double> b) {
  if (transpose_a) {
    matrix_view(c).noalias() -= matrix_view(a).transpose() * matrix_view(b);
  } else {
    matrix_view(c).noalias() -= matrix_view(a) * matrix_view(b);
  }
}

constexpr ProductKernels table{dot_rows, add_rows, subtract_product};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::ProductKernels poise::ProductKernels::POISE_ISA = poise::POISE_ISA::table;
