#include "control/row_kernels.hpp"

#include "core/simd_runs.hpp"

namespace poise::POISE_ISA {
namespace {

struct SparseRow {
  const std::int32_t* columns;
  const double* values;
  Index size;

  [[nodiscard, gnu::always_inline]] Index column(Index p) const {
    return static_cast<Index>(columns[p]);
  }
};

[[gnu::always_inline]] inline SparseRow row_of(const ChosenRows& phi, Index i) {
  const std::int64_t* const extent = phi.matrix.starts.data() + phi.rows[i];
  return {phi.matrix.indices.data() + extent[0], phi.matrix.values.data() + extent[0],
          static_cast<Index>(extent[1] - extent[0])};
}

// Calls `body.operator()<Rows>(i)` on the rows from i on: on four at a time that have their entries
// in the same columns, since those share each load and store of the table. Unless `thorough`, only
// full rows are seen to be alike.
template <class Body>
[[gnu::always_inline]] inline void in_groups(const ChosenRows& phi, bool thorough, Body body) {
  const auto four_alike = [&](Index first) {
    const SparseRow pattern = row_of(phi, first);
    const bool full = pattern.size == phi.columns;
    if ((!full && !thorough) || first + 4 > phi.rows.size()) return false;
    for (Index i = 1; i < 4; ++i) {
      const SparseRow row = row_of(phi, first + i);
      if (row.size != pattern.size) return false;
      for (Index p = 0; !full && p < row.size; ++p) {
        if (row.columns[p] != pattern.columns[p]) return false;
      }
    }
    return true;
  };
  for (Index i = 0; i < phi.rows.size(); ++i) {
    if (four_alike(i)) {
      body.template operator()<4>(i);
      i += 3;
    } else {
      body.template operator()<1>(i);
    }
  }
}

template <Index Rows>
[[gnu::always_inline]] inline std::array<const double*, Rows> values_of(const ChosenRows& phi,
                                                                        Index first) {
  std::array<const double*, Rows> values;
#pragma GCC unroll 4
  for (Index i = 0; i < Rows; ++i) values[i] = row_of(phi, first + i).values;
  return values;
}

template <Index Rows, Index N>
[[gnu::always_inline]] inline void combine_alike(const ChosenRows& phi, Index first,
                                                 const double* table, Index width, double* out) {
  const SparseRow pattern = row_of(phi, first);
  const auto values = values_of<Rows>(phi, first);
  std::array<Packs<N>, Rows> totals{};
  for (Index p = 0; p < pattern.size; ++p) {
    const Packs<N> line = load<N>(table + pattern.column(p) * width);
#pragma GCC unroll 4
    for (Index i = 0; i < Rows; ++i) totals[i] = add_times(totals[i], values[i][p], line);
  }
#pragma GCC unroll 4
  for (Index i = 0; i < Rows; ++i) store(out + (first + i) * width, totals[i]);
}

void combine(const ChosenRows& phi, const double* table, Index width, double* out) {
  in_runs(0, width, [=]<Index N>(Index start) {
    in_groups(phi, false, [=]<Index Rows>(Index i) __attribute__((always_inline)) {
      combine_alike<Rows, N>(phi, i, table + start, width, out + start);
    });
  });
}

// Adds to the table's lines for the first `count` entries of each row.
template <Index Rows, Index N, class Weight>
[[gnu::always_inline]] inline void spread_alike(const ChosenRows& phi, Index first, Index count,
                                                Weight weight, const double* in, Index width,
                                                double* table) {
  const SparseRow pattern = row_of(phi, first);
  const auto values = values_of<Rows>(phi, first);
  std::array<Packs<N>, Rows> terms;
#pragma GCC unroll 4
  for (Index i = 0; i < Rows; ++i) {
    const double factor = weight(i);
    terms[i] =
        packs<N>([&](Index k) { return factor * Whole{k * pack}.load(in + (first + i) * width); });
  }
  for (Index p = 0; p < count; ++p) {
    double* const to = table + pattern.column(p) * width;
    Packs<N> total = load<N>(to);
#pragma GCC unroll 4
    for (Index i = 0; i < Rows; ++i) total = add_times(total, values[i][p], terms[i]);
    store(to, total);
  }
}

void spread(const ChosenRows& phi, const double* weights, const double* in, Index width,
            double* table) {
  in_runs(0, width, [=]<Index N>(Index start) {
    in_groups(phi, false, [=]<Index Rows>(Index first) __attribute__((always_inline)) {
      const auto weight = [=](Index i) { return weights != nullptr ? weights[first + i] : 1; };
      spread_alike<Rows, N>(phi, first, row_of(phi, first).size, weight, in + start, width,
                            table + start);
    });
  });
}

void spread_pairs(const ChosenRows& phi, const double* in, Index width, double* table) {
  in_runs(0, width, [=]<Index N>(Index start) {
    in_groups(phi, N <= 3, [=]<Index Rows>(Index first) __attribute__((always_inline)) {
      const SparseRow pattern = row_of(phi, first);
      const auto values = values_of<Rows>(phi, first);
      for (Index p = 0; p < pattern.size; ++p) {
        const Index j = pattern.column(p);
        spread_alike<Rows, N>(
            phi, first, p + 1, [&](Index i) { return values[i][p]; }, in + start, width,
            table + j * (j + 1) / 2 * width + start);
      }
    });
  });
}

// `Width` is that of the rows if it is known, which unrolls their loops, and otherwise 0.
template <Index Width>
void softmax_of(Out scores, Index count, Out logs, Out room) {
  const Index width = Width > 0 ? Width : padded(count);
  std::array<double, 4> padding{};
  for (Index a = count; a < width; ++a) padding[a % 4] = -infinity;
  for (Index i = 0; i < logs.size(); ++i) {
    double* const row = scores.data() + i * width;
    for (Index a = 0; a < 4; a += pack) {
      const Whole at{width - 4 + a};
      at.store(row, at.load(row) + Whole{a}.load(padding.data()));
    }
    Doubles top = Whole{0}.load(row);
    for (Index a = pack; a < width; a += pack) top = max(top, Whole{a}.load(row));
    top = across(top, max<Doubles>);
    for (Index a = 0; a < width; a += pack) Whole{a}.store(row, Whole{a}.load(row) - top);
    logs[i] = top[0];
  }
  map_in_step(
      scores, [=](auto at) { return at.load(scores.data()); },
      [](const auto& z) { return exp_nonpositive(z); });
  for (Index i = 0; i < logs.size(); ++i) {
    double* const row = scores.data() + i * width;
    Doubles total = Whole{0}.load(row);
    for (Index a = pack; a < width; a += pack) total += Whole{a}.load(row);
    room[i] = sum_of(total);
    const double inverse = 1 / room[i];
    for (Index a = 0; a < width; a += pack) Whole{a}.store(row, Whole{a}.load(row) * inverse);
  }
  map_in_step(
      room, [=](auto at) { return at.load(room.data(), 1) - 1; },
      [](const auto& y) { return log1p_nonnegative(y); });
  sweep(logs.size(),
        [=](auto at) { at.store(logs.data(), at.load(logs.data()) + at.load(room.data())); });
}

void softmax(Out scores, Index count, Out logs, Out room) {
  const auto wide = count <= 8 ? softmax_of<8> : softmax_of<0>;
  (count <= 4 ? softmax_of<4> : wide)(scores, count, logs, room);
}

using Four = Packs<4 / pack>;

void back_up(const SharedColumns& matrix, const double* x, double factor, const double* offsets,
             const double* weights, double* out) {
  const std::uint32_t* const columns = matrix.columns.data();
  const double* const values = matrix.values.data();
  Index entry = 0;
  Index row = 0;
  for (const Index end : matrix.ends) {
    Four sums{};
    for (; entry < end; ++entry) {
      sums = add_times(sums, x[columns[entry]], load<4 / pack>(values + 4 * entry));
    }
    for (Index k = 0; k < sums.size(); ++k, row += pack) {
      const Whole at{row};
      at.store(out, at.load(weights) * (at.load(offsets) + factor * sums[k]));
    }
  }
}

// Calls `finish(row, sums)` on each row of the product with a table that has rows of 4.
template <class Finish>
[[gnu::always_inline]] inline void multiply_fours(const RowSlices& matrix, const double* table,
                                                  Finish finish) {
  const std::uint32_t* const columns = matrix.columns.data();
  const double* const values = matrix.values.data();
  Index entry = 0;
  Index row = 0;
  for (const Index end : matrix.ends) {
    std::array<Four, 4> sums{};
    for (; entry < end; entry += 4) {
#pragma GCC unroll 4
      for (Index k = 0; k < 4; ++k) {
        const Four line = load<4 / pack>(table + 4 * Index{columns[entry + k]});
        sums[k] = add_times(sums[k], values[entry + k], line);
      }
    }
#pragma GCC unroll 4
    for (Index k = 0; k < 4; ++k) finish(row++, sums[k]);
  }
}

void combine_fours(const RowSlices& matrix, const double* table, double* out) {
  multiply_fours(matrix, table, [=](Index row, const Four& sums) { store(out + 4 * row, sums); });
}

void top_of_fours(const RowSlices& matrix, const double* table, Index count, double* out) {
  std::array<double, 4> places{0, 1, 2, 3};
  const Four place = load<4 / pack>(places.data());
  const Doubles used = splat(static_cast<double>(count));
  multiply_fours(matrix, table, [=](Index row, const Four& sums) {
    Doubles top = place[0] < used ? sums[0] : splat(-infinity);
    for (Index k = 1; k < sums.size(); ++k) top = place[k] < used ? max(top, sums[k]) : top;
    out[row] = max_of(top);
  });
}

[[gnu::always_inline]] inline Doubles flushed(Doubles mass) {
  return mass > 1e-150 ? mass : Doubles{};
}

void flow(const SliceLayout& matrix, const double* values, const double* x, double* out) {
  const std::uint32_t* const columns = matrix.columns.data();
  Index entry = 0;
  Index row = 0;
  for (const Index end : matrix.ends) {
    Packs<4 / pack> sums{};
    for (; entry < end; entry += 4) {
      for (Index k = 0; k < 4 / pack; ++k) {
        const std::uint32_t* const from = columns + entry + k * pack;
        sums[k] +=
            Whole{entry + k * pack}.load(values) * [=]<Index... K>(std::index_sequence<K...>) {
              return Doubles{x[from[K]]...};
            }(std::make_index_sequence<pack>());
      }
    }
    for (Index k = 0; k < 4 / pack; ++k, row += pack) Whole{row}.store(out, flushed(sums[k]));
  }
}

void flow_by_bands(const SliceLayout& matrix, const Index* arrivals, Index step,
                   const double* values, const double* x, double* out) {
  constexpr Index count = band_rows / pack;
  const std::uint32_t* const columns = matrix.columns.data();
  Index band = 0;
  for (const Index end : matrix.ends) {
    if (*arrivals++ <= step) {
      Packs<count> sums{};
      for (; band < end; ++band) {
        const Packs<count> entries = load<count>(values + band * band_rows);
        const Packs<count> from = load<count>(x - band_rows + columns[band]);
        sums = packs<count>([&](Index k) { return sums[k] + entries[k] * from[k]; });
      }
      store(out, packs<count>([&](Index k) { return flushed(sums[k]); }));
    }
    band = end;
    out += band_rows;
  }
}

void add_offsets(const double* weights, const double* const* x, In origin, double factor,
                 const double* const* r, Out out) {
  const std::array from{x[0], x[1], x[2], x[3]};
  const std::array along{r[0], r[1], r[2], r[3]};
  const std::array shares{weights[0], weights[1], weights[2], weights[3]};
  sweep(out.size(), [=](auto at) {
    const Doubles start = at.load(origin.data());
    Doubles total = at.load(out.data());
#pragma GCC unroll 4
    for (Index k = 0; k < 4; ++k) {
      total += shares[k] * (at.load(from[k]) - start + factor * at.load(along[k]));
    }
    at.store(out.data(), total);
  });
}

void four_dots(const double* const* r, In v, double* out) {
  const std::array rows{r[0], r[1], r[2], r[3]};
  Packs<4> sums{};
  sweep(v.size(), [&](auto at) {
    const Doubles entry = at.load(v.data());
    sums = packs<4>([&](Index k) { return sums[k] + entry * at.load(rows[k]); });
  });
  for (Index k = 0; k < 4; ++k) out[k] = sum_of(sums[k]);
}

Index find_nonzeros(In row, std::int32_t* places) {
  Index count = 0;
  sweep(row.size(), [&](auto at) {
    const Bits found = at.load(row.data()) != 0;
    if (!any(found)) return;
    for (Index k = 0; k < pack; ++k) {
      if (found[k] != 0) places[count++] = static_cast<std::int32_t>(at.start + k);
    }
  });
  return count;
}

constexpr RowKernels table{combine,       spread,        spread_pairs, softmax,
                           back_up,       combine_fours, top_of_fours, flow,
                           flow_by_bands, add_offsets,   four_dots,    find_nonzeros};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::RowKernels poise::RowKernels::POISE_ISA = poise::POISE_ISA::table;
