#include "learners/regret_matching_kernels.hpp"

#include "core/simd.hpp"

namespace poise::POISE_ISA {
namespace {

// Adds this round's regrets to `regrets`, and returns the weights of the next decision.
Doubles update(const MatchingRound& round, Doubles added, Doubles& regrets) {
  const Doubles sum = regrets + added;
  regrets = sum * (sum > 0 ? splat(round.keep_positive) : splat(round.keep_negative));
  // Left alone, a regret that only decays ends among the subnormal numbers, which are slow.
  regrets = abs(regrets) < 1e-305 ? Doubles{} : regrets;
  const Doubles weights = regrets + round.foresight * added;
  return weights < 1e-305 ? Doubles{} : weights;
}

// One simplex, along the lanes.
void match_one(const MatchingRound& round, const double* losses, double* regrets, double* x) {
  const double paid =
      sum_over(round.size, [=](auto at) { return at.load(losses) * at.load(x); }) / round.total;
  const double weight = sum_over(round.size, [&](auto at) {
    Doubles kept = at.load(regrets);
    const Doubles weights = update(round, paid - at.load(losses, paid), kept);
    at.store(regrets, kept);
    at.store(x, weights);
    return weights;
  });
  const Doubles uniform = splat(round.total / static_cast<double>(round.size));
  sweep(round.size,
        [&](auto at) { at.store(x, weight > 0 ? at.load(x) / weight * round.total : uniform); });
}

// A pack's worth of small simplices, one in each lane.
template <Index Size>
void match_across(const MatchingRound& round, const double* losses, double* regrets, double* x) {
  const auto load = [](const double* from) {
    return [=]<Index... K>(std::index_sequence<K...>) {
      return Doubles{from[K * Size]...};
    }(std::make_index_sequence<lanes<Doubles>>());
  };
  const auto store = [](double* to, Doubles values) {
    for (Index k = 0; k < lanes<Doubles>; ++k) to[k * Size] = values[k];
  };
  std::array<Doubles, Size> packs{};
  Doubles paid{};
  for (Index a = 0; a < Size; ++a) {
    packs[a] = load(losses + a);
    paid += packs[a] * load(x + a);
  }
  paid /= round.total;
  Doubles weight{};
  for (Index a = 0; a < Size; ++a) {
    Doubles kept = load(regrets + a);
    packs[a] = update(round, paid - packs[a], kept);
    store(regrets + a, kept);
    weight += packs[a];
  }
  for (Index a = 0; a < Size; ++a) {
    store(x + a, round.total * (weight > 0 ? packs[a] / weight : splat(1.0 / Size)));
  }
}

template <Index Size = 2>
void match(MatchingRound round, In losses, Out regrets, Out x) {
  constexpr Index largest_across = 6;
  Index j = 0;
  if (round.size == Size) {
    for (; j + lanes<Doubles> * Size <= x.size(); j += lanes<Doubles> * Size) {
      match_across<Size>(round, &losses[j], &regrets[j], &x[j]);
    }
  } else if constexpr (Size < largest_across) {
    match<Size + 1>(round, losses, regrets, x);
    return;
  }
  for (; j < x.size(); j += round.size) match_one(round, &losses[j], &regrets[j], &x[j]);
}

constexpr RegretMatchingKernels table{match<>};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::RegretMatchingKernels poise::RegretMatchingKernels::POISE_ISA =
    poise::POISE_ISA::table;
