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

void spread(const ChosenRows& phi, const double* in, Index width, double* table) {
  in_runs(0, width, [=]<Index N>(Index start) {
    for (Index i = 0; i < phi.rows.size(); ++i) {
      const SparseRow row = row_of(phi, i);
      const Packs<N> term = load<N>(in + i * width + start);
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

void exponentials(Out values) {
  map_in_step(
      values, [=](auto at) { return at.load(values.data()); },
      [](const auto& z) { return exp_nonpositive(z); });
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

constexpr RowKernels table{combine, spread, spread_pairs, exponentials, eliminate};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::RowKernels poise::RowKernels::POISE_ISA = poise::POISE_ISA::table;
