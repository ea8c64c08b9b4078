#include "games/pivot_kernels.hpp"

#include "core/simd.hpp"

namespace poise::POISE_ISA {
namespace {

// The index with the least `score(at)`.
template <class Score>
Choice least(Index size, Score score) {
  Doubles best = splat(infinity);
  Bits best_start{};
  sweep(size, [&](auto at) {
    const Doubles scores = score(at);
    best_start = scores < best ? splat<Bits>(static_cast<std::int64_t>(at.start)) : best_start;
    best = min(scores, best);
  });
  Choice choice;
  for (Index k = 0; k < lanes<Doubles>; ++k) {
    if (best[k] < choice.score) choice = {static_cast<Index>(best_start[k]) + k, best[k]};
  }
  return choice;
}

Choice least_ratio(In values, double mu, In drifts, double sign, In divisors, double smallest) {
  return least(values.size(), [=](auto at) {
    const Doubles room = max(at.load(values.data()) + mu * at.load(drifts.data()), Doubles{});
    const Doubles divisor = sign * at.load(divisors.data());
    return divisor > smallest ? room / divisor : splat(infinity);
  });
}

Choice best_weighted(In line, In preferences, double smallest) {
  return least(line.size(), [=](auto at) {
    const Doubles size = abs(at.load(line.data()));
    const Doubles merit = size > smallest ? size * at.load(preferences.data()) : Doubles{};
    return merit > 0 ? -merit : splat(infinity);
  });
}

constexpr PivotKernels table{least_ratio, best_weighted};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::PivotKernels poise::PivotKernels::POISE_ISA = poise::POISE_ISA::table;
