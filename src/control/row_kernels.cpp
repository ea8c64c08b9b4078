#include "control/row_kernels.hpp"

#include "core/simd_math.hpp"

namespace poise::POISE_ISA {
namespace {

constexpr Index pack = lanes<Doubles>;

template <Index N>
[[gnu::always_inline]] inline Packs<N> load(const double* from) {
  return packs<N>([=](Index k) { return Whole{k * pack}.load(from); });
}

template <Index N>
[[gnu::always_inline]] inline void store(double* to, const Packs<N>& values) {
  for (Index k = 0; k < N; ++k) Whole{k * pack}.store(to, values[k]);
}

template <Index N>
[[gnu::always_inline]] inline Packs<N> add_times(const Packs<N>& a, double factor,
                                                 const Packs<N>& b) {
  return packs<N>([&](Index k) { return a[k] + factor * b[k]; });
}

// Calls `body.operator()<N>(start)` on runs of N packs that cover [start, end). A run stays in
// registers.
template <class Body>
[[gnu::always_inline]] inline void in_runs(Index start, Index end, Body body) {
  for (; start + 6 * pack <= end; start += 6 * pack) body.template operator()<6>(start);
  if (start + 3 * pack <= end) {
    body.template operator()<3>(start);
    start += 3 * pack;
  }
  if (start + 2 * pack <= end) {
    body.template operator()<2>(start);
  } else if (start < end) {
    body.template operator()<1>(start);
  }
}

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

void combine(const ChosenRows& phi, const double* table, Index width, double* out) {
  in_runs(0, width, [=]<Index N>(Index start) {
    for (Index i = 0; i < phi.rows.size(); ++i) {
      const SparseRow row = row_of(phi, i);
      Packs<N> total{};
      for (Index p = 0; p < row.size; ++p) {
        total = add_times(total, row.values[p], load<N>(table + row.column(p) * width + start));
      }
      store(out + i * width + start, total);
    }
  });
}

void spread(const ChosenRows& phi, const double* weights, const double* in, Index width,
            double* table) {
  in_runs(0, width, [=]<Index N>(Index start) {
    for (Index i = 0; i < phi.rows.size(); ++i) {
      const SparseRow row = row_of(phi, i);
      Packs<N> term = load<N>(in + i * width + start);
      if (weights != nullptr) term = packs<N>([&](Index k) { return weights[i] * term[k]; });
      for (Index p = 0; p < row.size; ++p) {
        double* const to = table + row.column(p) * width + start;
        store(to, add_times(load<N>(to), row.values[p], term));
      }
    }
  });
}

void spread_pairs(const ChosenRows& phi, const double* in, Index width, double* table) {
  in_runs(0, width, [=]<Index N>(Index start) {
    for (Index i = 0; i < phi.rows.size(); ++i) {
      const SparseRow row = row_of(phi, i);
      const Packs<N> term = load<N>(in + i * width + start);
      for (Index p = 0; p < row.size; ++p) {
        const double value = row.values[p];
        double* const line = table + row.column(p) * (row.column(p) + 1) / 2 * width + start;
        for (Index q = 0; q <= p; ++q) {
          double* const to = line + row.column(q) * width;
          store(to, add_times(load<N>(to), value * row.values[q], term));
        }
      }
    }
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

// Calls `finish(at, sums)` on each pack of the product.
template <class Finish>
[[gnu::always_inline]] inline void multiply(const RowSlices& matrix, const double* x,
                                            Finish finish) {
  const std::uint32_t* const columns = matrix.columns.data();
  const double* const values = matrix.values.data();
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
    for (Index k = 0; k < 4 / pack; ++k, row += pack) finish(Whole{row}, sums[k]);
  }
}

void back_up(const RowSlices& matrix, const double* x, double factor, const double* offsets,
             const double* weights, double* out) {
  multiply(matrix, x, [=](Whole at, Doubles sums) {
    at.store(out, at.load(weights) * (at.load(offsets) + factor * sums));
  });
}

void flow(const RowSlices& matrix, const double* x, double* out, double* total) {
  multiply(matrix, x, [=](Whole at, Doubles sums) {
    at.store(out, sums > 1e-150 ? sums : Doubles{});
    at.store(total, at.load(total) + sums);
  });
}

// A block of `Rows` rows and N packs stays in registers, and nothing is packed: the matrices are
// small enough for the cache.
template <Index Rows, Index N, class Last>
[[gnu::always_inline]] inline void add_block(double factor, const double* a, Index down,
                                             Index across, const double* b, Index inner,
                                             Index columns, double* out, Last last) {
  const auto load_row = [=](const double* row) {
    return packs<N>(
        [=](Index k) { return k + 1 < N ? Whole{k * pack}.load(row) : last.load(row); });
  };
  std::array<Packs<N>, Rows> sums{};
  for (Index k = 0; k < inner; ++k) {
    const Packs<N> row = load_row(b + k * columns);
#pragma GCC unroll 4
    for (Index i = 0; i < Rows; ++i) sums[i] = add_times(sums[i], a[i * down + k * across], row);
  }
#pragma GCC unroll 4
  for (Index i = 0; i < Rows; ++i) {
    const Packs<N> row = add_times(load_row(out + i * columns), factor, sums[i]);
    for (Index k = 0; k + 1 < N; ++k) Whole{k * pack}.store(out + i * columns, row[k]);
    last.store(out + i * columns, row[N - 1]);
  }
}

template <Index Rows>
void add_rows(double factor, const double* a, Index down, Index across, In b, Index columns,
              double* out) {
  const Index inner = b.size() / columns;
  Index j = 0;
  const auto block = [&]<Index N>(auto last) {
    add_block<Rows, N>(factor, a, down, across, b.data() + j, inner, columns, out + j, last);
    j += N * pack;
  };
  while (j + 3 * pack <= columns) block.template operator()<3>(Whole{2 * pack});
  if (j + 2 * pack <= columns) block.template operator()<2>(Whole{pack});
  if (j + pack <= columns) block.template operator()<1>(Whole{0});
  if (j < columns) block.template operator()<1>(Tail{0, columns - j});
}

void add_product(double factor, const double* a, Index down, Index across, In b, Index columns,
                 Out out) {
  const Index rows = out.size() / columns;
  Index i = 0;
  for (; i + 4 <= rows; i += 4) {
    add_rows<4>(factor, a + i * down, down, across, b, columns, out.data() + i * columns);
  }
  for (; i < rows; ++i) {
    add_rows<1>(factor, a + i * down, down, across, b, columns, out.data() + i * columns);
  }
}

void add_offset(double weight, In x, In origin, double factor, In r, Out out) {
  sweep(out.size(), [=](auto at) {
    const Doubles offset = at.load(x.data()) - at.load(origin.data()) + factor * at.load(r.data());
    at.store(out.data(), at.load(out.data()) + weight * offset);
  });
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

void eliminate(double* upper, Index stride, Index i) {
  in_runs(i / 4 * 4, stride, [=]<Index N>(Index start) {
    Packs<N> total = load<N>(upper + i * stride + start);
    for (const double* above = upper; above != upper + i * stride; above += stride) {
      total = add_times(total, -above[i], load<N>(above + start));
    }
    store(upper + i * stride + start, total);
  });
}

constexpr RowKernels table{combine, spread,      spread_pairs, softmax,       back_up,
                           flow,    add_product, add_offset,   find_nonzeros, eliminate};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::RowKernels poise::RowKernels::POISE_ISA = poise::POISE_ISA::table;
