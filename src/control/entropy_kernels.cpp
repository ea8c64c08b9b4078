#include "control/dense_examples.hpp"
#include "core/simd_runs.hpp"

namespace poise::POISE_ISA {
namespace {

// out[i * down + k * across] += <row i of a, row k of b>, four rows by three at a time. Past the
// end of either, its last row stands in.
void add_dots(Block<const double> a, Block<const double> b, double* out, Index down, Index across) {
  for (Index i = 0; i < a.rows; i += 4) {
    for (Index k = 0; k < b.rows; k += 3) {
      std::array<Packs<3>, 4> sums{};
      for (Index at = 0; at < a.columns; at += pack) {
        const auto right =
            packs<3>([&](Index c) { return Whole{at}.load(b.row(min(k + c, b.rows - 1))); });
#pragma GCC unroll 4
        for (Index r = 0; r < 4; ++r) {
          const Doubles left = Whole{at}.load(a.row(min(i + r, a.rows - 1)));
          sums[r] = packs<3>([&](Index c) { return sums[r][c] + left * right[c]; });
        }
      }
#pragma GCC unroll 12
      for (Index e = 0; e < 12; ++e) {
        if (i + e / 3 >= a.rows || k + e % 3 >= b.rows) continue;
        out[(i + e / 3) * down + (k + e % 3) * across] += sum_of(sums[e / 3][e % 3]);
      }
    }
  }
}

// out = a b, entry by entry.
[[gnu::always_inline]] inline void times(Index size, const double* a, const double* b,
                                         double* out) {
#pragma GCC unroll 4
  for (Index k = 0; k < size; k += pack) Whole{k}.store(out, Whole{k}.load(a) * Whole{k}.load(b));
}

// Replaces each column by the exponentials of its scores less the top one. Writes their `totals`,
// and returns the weighted sum of log sum exp.
double exponentiate(Block<double> scores, const double* weights, double* totals, double* logs) {
  const Index size = scores.columns;
  const double tops = sum_over(size, [=](auto at) {
    Doubles top = at.load(scores.data);
    for (Index a = 1; a < scores.rows; ++a) top = max(top, at.load(scores.row(a)));
    for (Index a = 0; a < scores.rows; ++a) at.store(scores.row(a), at.load(scores.row(a)) - top);
    return top * at.load(weights);
  });
  map_in_step(
      Out(scores.data, scores.rows * size), [=](auto at) { return at.load(scores.data); },
      [](const auto& z) { return exp_nonpositive(z); });
  sweep(size, [=](auto at) {
    Doubles total = at.load(scores.data);
    for (Index a = 1; a < scores.rows; ++a) total += at.load(scores.row(a));
    at.store(totals, total);
  });
  map_in_step(
      Out(logs, size), [=](auto at) { return at.load(totals, 1) - 1; },
      [](const auto& y) { return log1p_nonnegative(y); });
  return tops + sum_over(size, [=](auto at) { return at.load(logs) * at.load(weights); });
}

// The second derivatives by pairs of actions meet the products of the features, a batch at a time.
void add_blocks(Block<const double> features, Block<const double> derivatives, double* batch,
                const EntropySums& sums) {
  const Index size = features.columns;
  double* blocks = sums.blocks;
  Index count = 0;
  for (Index j = 0; j < features.rows; ++j) {
    for (Index l = 0; l <= j; ++l) {
      times(size, features.row(j), features.row(l), batch + count++ * size);
      if (count < EntropyKernels::batch && l + 1 < features.rows) continue;
      add_dots({batch, count, size, size}, derivatives, blocks, sums.block, 1);
      blocks += count * sums.block;
      count = 0;
    }
  }
}

double add_chunk(Block<const double> features, const double* weights, const EntropySums& sums,
                 double* room) {
  const Index size = features.columns;
  const Index width = padded(sums.actions);
  double* const totals = room;
  double* const batch = room + 2 * size;
  const Block<double> scores{batch + EntropyKernels::batch * size, sums.actions, size, size};
  const Block<double> derivatives{scores.row(scores.rows), scores.rows * (scores.rows - 1) / 2,
                                  size, size};
  DenseKernels::POISE_ISA.multiply({.out = scores,
                                    .a = {sums.table, features.rows, sums.actions, width},
                                    .b = features,
                                    .transpose_a = true});
  const double loss = exponentiate(scores, weights, totals, room + size);
  // The scores become weighted probabilities, and `totals` what turns an exponential into -p.
  double* const shares = room + size;
  for (Index k = 0; k < size; k += pack) {
    const Doubles inverse = 1 / Whole{k}.load(totals);
    Whole{k}.store(shares, inverse * Whole{k}.load(weights));
    Whole{k}.store(totals, -inverse);
  }
  for (Index a = 0, pair = 0; a < scores.rows; ++a) {
    if (sums.blocks != nullptr && a > 0) {
      times(size, scores.row(a), totals, batch);
      for (Index b = 0; b < a; ++b) times(size, batch, scores.row(b), derivatives.row(pair++));
    }
    times(size, scores.row(a), shares, scores.row(a));
  }
  add_dots(scores.read_only(), features, sums.gradient, 1, width);
  if (sums.blocks != nullptr) add_blocks(features, derivatives.read_only(), batch, sums);
  return loss;
}

}  // namespace
}  // namespace poise::POISE_ISA

const poise::EntropyKernels poise::EntropyKernels::POISE_ISA{poise::POISE_ISA::add_chunk};
