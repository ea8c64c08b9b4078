#include "control/dense.hpp"
#include "core/simd_runs.hpp"

namespace poise::POISE_ISA {
namespace {

[[gnu::always_inline]] inline Index back_from(Index place, Index by) {
  return place > by ? place - by : 0;
}

// The tile of `Rows` rows and N packs at (i, j), which stays in registers.
template <Index Rows, Index N, class Last>
[[gnu::always_inline]] inline void multiply_tile(const DenseProduct& p, Index i, Index j,
                                                 Last last) {
  const auto load_row = [=](const double* row) {
    return packs<N>(
        [=](Index k) { return k + 1 < N ? Whole{k * pack}.load(row) : last.load(row); });
  };
  const Index down = p.transpose_a ? 1 : p.a.stride;
  const Index across = p.transpose_a ? p.a.stride : 1;
  const Index first = max(back_from(i, p.a_below), back_from(j, p.b_above));
  const Index end = min(p.b.rows, j + N * pack + p.b_below);
  const double* a = p.a.data + i * down + first * across;
  const double* b = p.b.row(first) + j;
  std::array<Packs<N>, Rows> sums{};
  for (Index k = first; k < end; ++k, a += across, b += p.b.stride) {
    const Packs<N> row = load_row(b);
#pragma GCC unroll 4
    for (Index r = 0; r < Rows; ++r) sums[r] = add_times(sums[r], a[r * down], row);
  }
  const Index stride = p.out.stride;
  const double factor = p.factor;
  const double* const base = p.base;
  double* const out = p.out.data;
#pragma GCC unroll 4
  for (Index r = 0; r < Rows; ++r) {
    const Index at = (i + r) * stride + j;
    const Packs<N> row =
        add_times(base != nullptr ? load_row(base + at) : Packs<N>{}, factor, sums[r]);
    for (Index k = 0; k + 1 < N; ++k) Whole{k * pack}.store(out + at, row[k]);
    last.store(out + at, row[N - 1]);
  }
}

// N packs of columns, whose part of the second factor stays in the nearest cache.
template <Index N, class Last>
[[gnu::noinline]] void multiply_columns(const DenseProduct& p, Index j, Last last) {
  Index i = back_from(j / 4 * 4, p.out_above);
  for (; i + 4 <= p.out.rows; i += 4) multiply_tile<4, N>(p, i, j, last);
  for (; i < p.out.rows; ++i) multiply_tile<1, N>(p, i, j, last);
}

void multiply(const DenseProduct& p) {
  const Index end = p.out.columns;
  Index j = 0;
  // A tile of one pack waits on its own sums, so four are taken as two and two.
  for (; j + 3 * pack <= end && j + 4 * pack != end; j += 3 * pack) {
    multiply_columns<3>(p, j, Whole{2 * pack});
  }
  for (; j + 2 * pack <= end; j += 2 * pack) multiply_columns<2>(p, j, Whole{pack});
  for (; j + pack <= end; j += pack) multiply_columns<1>(p, j, Whole{0});
  if (j < end) multiply_columns<1>(p, j, Tail{0, end - j});
}

// Squares are padded to a multiple of this.
constexpr Index tile = pack < 4 ? pack : 4;
using TileRow [[gnu::vector_size(tile * sizeof(double))]] = double;

// Writes the transpose of a tile of rows and columns.
[[gnu::always_inline]] inline void turn(Index n, const double* from, double* to) {
  std::array<TileRow, tile> rows;
  for (Index k = 0; k < tile; ++k) rows[k] = Whole{k * n}.load<TileRow>(from);
#pragma GCC unroll 4
  for (Index k = 0; k < tile; ++k) {
    Whole{k * n}.store(to, [&]<Index... L>(std::index_sequence<L...>) {
      return TileRow{rows[L][k]...};
    }(std::make_index_sequence<tile>()));
  }
}

void transpose(Index n, const double* square, double* out) {
  for (Index i = 0; i < n; i += tile) {
    for (Index j = 0; j < n; j += tile) turn(n, square + j * n + i, out + i * n + j);
  }
}

void mirror_lower(Index n, double* square) {
  for (Index i = 0; i < n; i += tile) {
    for (Index k = 1; k < tile; ++k) {
      for (Index l = 0; l < k; ++l) square[(i + l) * n + i + k] = square[(i + k) * n + i + l];
    }
    for (Index j = i + tile; j < n; j += tile) turn(n, square + j * n + i, square + i * n + j);
  }
}

constexpr DenseKernels table{multiply, transpose, mirror_lower};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::DenseKernels poise::DenseKernels::POISE_ISA = poise::POISE_ISA::table;
