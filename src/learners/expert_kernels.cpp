#include "learners/expert_kernels.hpp"

#include "core/simd.hpp"

namespace poise::POISE_ISA {
namespace {

constexpr double asleep = __builtin_nan("");

void call_roll(const std::uint8_t* __restrict awake, Out roll) {
  double* const values = roll.data();
  for (Index i = 0; i < roll.size(); ++i) values[i] = awake[i] != 0 ? 0 : asleep;
}

double charge(In losses, Out values) {
  return sum_over(losses.size(), [=](auto at) {
    const Doubles before = at.load(values.data(), asleep);
    const Doubles loss = at.load(losses.data());
    at.store(values.data(), before == before ? loss : before);
    return before == before ? loss * loss : Doubles{};
  });
}

struct Sums {
  double mass;
  double moment;
  double least;
  double most;

  [[nodiscard]] Mixture mixture() const {
    return {min(max(1 / mass * moment, least), most), least, most};
  }
};

// Takes each pack's weights from `weight(at, awake)`.
[[gnu::always_inline]] inline Sums add_up(In values, auto weight) {
  Doubles mass{};
  Doubles moment{};
  Doubles least = splat(infinity);
  Doubles most = -least;
  sweep(values.size(), [&](auto at) {
    const Doubles value = at.load(values.data(), asleep);
    const Bits awake = value == value;
    const Doubles share = weight(at, awake);
    mass += share;
    moment += share * (awake ? value : Doubles{});
    least = min(value, least);
    most = max(value, most);
  });
  return {sum_of(mass), sum_of(moment), min_of(least), max_of(most)};
}

Mixture remix(In values, In weights) {
  return add_up(values, [=](auto at, Bits /*awake*/) { return at.load(weights.data()); }).mixture();
}

template <class Weight>
[[gnu::always_inline]] inline Mixture mix_by(In values, Weight first_choice, Out weights) {
  const auto weigh = [=](auto weight) {
    return add_up(values, [=](auto at, Bits awake) {
      const Doubles share = awake ? weight(at) : Doubles{};
      at.store(weights.data(), share);
      return share;
    });
  };
  Sums sums = weigh(first_choice);
  // So small a mass has no reciprocal.
  if (sums.mass < 1e-300) sums = weigh([](auto /*at*/) { return splat(1); });
  const double factor = 1 / sums.mass;
  sweep(values.size(),
        [=](auto at) { at.store(weights.data(), factor * at.load(weights.data())); });
  return sums.mixture();
}

[[gnu::flatten]] Mixture mix(In values, Out weights) {
  return mix_by(values, [=](auto at) { return at.load(weights.data()); }, weights);
}

[[gnu::flatten]] Mixture poly_mix(In values, In regrets, In squares, Out weights) {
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

constexpr ExpertKernels table{call_roll, charge, mix, remix, poly_mix, poly_learn, largest_size};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::ExpertKernels poise::ExpertKernels::POISE_ISA = poise::POISE_ISA::table;
