#include "games/panel_kernels.hpp"

#include "core/simd.hpp"

namespace poise::POISE_ISA {
namespace {

constexpr Index pack = lanes<Doubles>;

Index pack_of(Index row) { return row / pack * pack; }

template <Index Count>
using Weights = std::array<std::array<double, Count>, Panel::widest>;

template <Index Count, Index Packs>
[[gnu::always_inline]] inline void combine_tile(const Panel& panel, Index columns,
                                                const Weights<Count>& weights, Index row,
                                                double* out) {
  std::array<std::array<Doubles, Packs>, Count> sums{};
  for (Index k = 0; k < columns; ++k) {
    for (Index p = 0; p < Packs; ++p) {
      const Doubles entries = Whole{row + p * pack}.load(panel.values + k * panel.stride);
      for (Index c = 0; c < Count; ++c) sums[c][p] += weights[k][c] * entries;
    }
  }
  for (Index c = 0; c < Count; ++c) {
    for (Index p = 0; p < Packs; ++p)
      Whole{row + p * pack}.store(out + c * panel.stride, sums[c][p]);
  }
}

// Writes `Count` weighted sums of the panel's first `columns`, from `row` down.
template <Index Count>
[[gnu::always_inline]] inline void combine(const Panel& panel, Index columns,
                                           const Weights<Count>& weights, Index row, double* out) {
  for (row = pack_of(row); row + pack < panel.height; row += 2 * pack) {
    combine_tile<Count, 2>(panel, columns, weights, row, out);
  }
  if (row < panel.height) combine_tile<Count, 1>(panel, columns, weights, row, out);
}

// Writes what the first `columns` add to the columns of L D L' at `Count` rows from `row` on.
template <Index Count>
[[gnu::always_inline]] inline void multiply_out(const Panel& panel, Index columns, Index row,
                                                const PanelScratch& scratch) {
  Weights<Count> weights;
  for (Index c = 0; c < Count; ++c) {
    double magnitude = 0;
    for (Index k = 0; k < columns; ++k) {
      const double entry = panel.values[k * panel.stride + row + c];
      weights[k][c] = entry * panel.pivots[k];
      magnitude += __builtin_fabs(entry * weights[k][c]);
    }
    scratch.magnitudes[scratch.places[panel.rows[row + c]]] += magnitude;
  }
  combine<Count>(panel, columns, weights, row, scratch.products);
}

template <Index Count>
void update_columns(const Panel& source, Index row, const Panel& target,
                    const PanelScratch& scratch) {
  multiply_out<Count>(source, source.width, row, scratch);
  std::array<double*, Count> columns{};
  for (Index c = 0; c < Count; ++c) {
    columns[c] = target.values + scratch.places[source.rows[row + c]] * target.stride;
  }

  for (; row < source.height; ++row) {
    const Index place = scratch.places[source.rows[row]];
    for (Index c = 0; c < Count; ++c)
      columns[c][place] -= scratch.products[c * source.stride + row];
  }
}

void update(const Panel& source, Index from, Index to, const Panel& target,
            const PanelScratch& scratch) {
  for (; from + 4 <= to; from += 4) update_columns<4>(source, from, target, scratch);
  if (to - from == 3) update_columns<3>(source, from, target, scratch);
  if (to - from == 2) update_columns<2>(source, from, target, scratch);
  if (to - from == 1) update_columns<1>(source, from, target, scratch);
}

void finish(const Panel& panel, const PanelScratch& scratch) {
  for (Index k = 0; k < panel.width; ++k) {
    double* const column = panel.values + k * panel.stride;
    multiply_out<1>(panel, k, k, scratch);
    // A pivot that cancellation has left with no digits is raised to the size of its rounding.
    const double sign = panel.pivots[k];
    const double size = sign * (column[k] - scratch.products[k]);
    panel.pivots[k] = sign * max(size, 4 * epsilon * scratch.magnitudes[k]);
    const double inverse = 1 / panel.pivots[k];
    for (Index row = pack_of(k); row < panel.height; row += pack) {
      const Whole at{row};
      at.store(column, inverse * (at.load(column) - at.load(scratch.products)));
    }
  }
}

void forward(const Panel& panel, double* x, double* room) {
  double* const own = x + panel.rows[0];
  Weights<1> known;
  for (Index i = 0; i < panel.width; ++i) {
    double value = own[i];
    for (Index k = 0; k < i; ++k) value -= panel.values[k * panel.stride + i] * known[k][0];
    known[i][0] = value;
    own[i] = value / panel.pivots[i];
  }
  combine<1>(panel, panel.width, known, panel.width, room);
  for (Index row = panel.width; row < panel.height; ++row) x[panel.rows[row]] -= room[row];
}

void backward(const Panel& panel, double* x) {
  double* const own = x + panel.rows[0];
  std::array<Doubles, Panel::widest> sums;
  for (Index k = 0; k < panel.width; ++k) sums[k] = Doubles{};
  Index row = panel.width;
  for (; row + pack <= panel.height; row += pack) {
    const Doubles known = [&]<Index... K>(std::index_sequence<K...>) {
      return Doubles{x[panel.rows[row + K]]...};
    }(std::make_index_sequence<pack>());
    for (Index k = 0; k < panel.width; ++k) {
      sums[k] += Whole{row}.load(panel.values + k * panel.stride) * known;
    }
  }
  for (Index k = panel.width; k-- > 0;) {
    const double* const column = panel.values + k * panel.stride;
    double value = own[k] - sum_of(sums[k]);
    for (Index i = row; i < panel.height; ++i) value -= column[i] * x[panel.rows[i]];
    for (Index i = panel.width; --i > k;) value -= column[i] * own[i];
    own[k] = value;
  }
}

constexpr PanelKernels table{update, finish, forward, backward};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::PanelKernels poise::PanelKernels::POISE_ISA = poise::POISE_ISA::table;
