#include "learners/expert_kernels.hpp"

#include "core/simd.hpp"

namespace poise::POISE_ISA {
namespace {

constexpr double asleep = __builtin_nan("");

template <class Weight>
[[gnu::flatten]] Mixture mix_by(In values, Weight weight, Out weights) {
  Doubles mass{};
  Doubles moment{};
  Doubles least = splat(infinity);
  Doubles most = -least;
  const auto pass = [&](auto weight_at) {
    sweep(values.size(), [&](auto at) {
      const Doubles value = at.load(values.data(), asleep);
      const Bits awake = value == value;
      const Doubles share = awake ? weight_at(at) : Doubles{};
      at.store(weights.data(), share);
      mass += share;
      moment += share * (awake ? value : Doubles{});
      least = min(value, least);
      most = max(value, most);
    });
  };
  pass(weight);
  // So small a mass has no reciprocal.
  if (sum_of(mass) < 1e-300) pass([](auto /*at*/) { return splat(1); });

  const double factor = 1 / sum_of(mass);
  sweep(values.size(),
        [=](auto at) { at.store(weights.data(), factor * at.load(weights.data())); });
  const double lower = min_of(least);
  const double upper = max_of(most);
  return {min(max(factor * sum_of(moment), lower), upper), lower, upper};
}

Mixture mix(In values, Out weights) {
  return mix_by(values, [=](auto at) { return at.load(weights.data()); }, weights);
}

Mixture poly_mix(In values, In regrets, In squares, Out weights) {
  const auto weight = [=](auto at) {
    return max(at.load(regrets.data()), Doubles{}) / (at.load(squares.data()) + 1);
  };
  return mix_by(values, weight, weights);
}

void poly_learn(In values, double mixed, double slope, double kept, Out regrets, Out squares) {
  sweep(values.size(), [=](auto at) {
    const Doubles value = at.load(values.data());
    const Doubles regret = value == value ? slope * (mixed - value) : Doubles{};
    at.store(regrets.data(), kept * at.load(regrets.data()) + regret);
    at.store(squares.data(), (kept * kept) * at.load(squares.data()) + regret * regret);
  });
}

double largest_size(In values) {
  const auto skipping_nan = [](Doubles most, Doubles size) { return max(size, most); };
  const auto size = [=](auto at) { return abs(at.load(values.data())); };
  return max_of(fold(values.size(), Doubles{}, skipping_nan, size));
}

constexpr ExpertKernels table{mix, poly_mix, poly_learn, largest_size};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::ExpertKernels poise::ExpertKernels::POISE_ISA = poise::POISE_ISA::table;
