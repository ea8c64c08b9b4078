// Elementary functions on packs, for `*_kernels.cpp` files only.
//
// The coefficients are minimax fits to the relative error on the reduced range, by Lawson's method.
#pragma once

#include <numbers>

#include "core/simd.hpp"

namespace poise::POISE_ISA {

using Unsigned [[gnu::vector_size(pack_bytes)]] = std::uint64_t;

inline Unsigned bits_of(Doubles a) { return __builtin_bit_cast(Unsigned, a); }
inline Doubles from_bits(Unsigned a) { return __builtin_bit_cast(Doubles, a); }

/// Packs that go through a long calculation in step. One pack's chain of dependent operations fills
/// the processor's queue before it reaches the next pack; interleaved chains keep it busy.
template <Index N>
using Packs = std::array<Doubles, N>;

/// {make(0), ..., make(N - 1)}.
template <Index N, class Make>
[[gnu::always_inline]] inline Packs<N> packs(Make make) {
  return [&]<Index... K>(std::index_sequence<K...>) {
    return Packs<N>{make(K)...};
  }(std::make_index_sequence<N>());
}

template <Index N>
Doubles total_of(const Packs<N>& terms) {
  Doubles total = terms[0];
  for (Index k = 1; k < N; ++k) total += terms[k];
  return total;
}

/// first + x * (second + x * (...)).
template <Index N>
[[gnu::always_inline]] inline Packs<N> polynomial(const Packs<N>& x, double first, auto... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return packs<N>([=](Index /*k*/) { return splat(first); });
  } else {
    const Packs<N> inner = polynomial(x, rest...);
    return packs<N>([&](Index k) { return first + x[k] * inner[k]; });
  }
}

/// exp(z) for |z| <= 690, to a few roundings; NaN stays NaN.
template <Index N>
[[gnu::always_inline]] inline Packs<N> exp_moderate(const Packs<N>& z) {
  // z = j ln 2 + r. Adding this constant leaves j, with an exponent's bias, in the low bits.
  constexpr double rounder = 0x1.8p52 + 1023;
  constexpr double ln2_high = 0x1.62e42feep-1;  // NOLINT(modernize-use-std-numbers): cut short
  constexpr double ln2_low = 0x1.a39ef35793c76p-33;
  const auto shifted = packs<N>([&](Index k) { return z[k] * std::numbers::log2e + rounder; });
  const auto r = packs<N>([&](Index k) {
    const Doubles j = shifted[k] - rounder;
    return (z[k] - j * ln2_high) - j * ln2_low;
  });
  const auto near_one = polynomial(
      r, 1.0, 1.0000000000000056, 0.4999999999999798, 0.1666666666656455, 0.04166666666820426,
      0.008333333382973875, 0.0013888888528811435, 0.00019841173045775947, 2.4801900428631923e-05,
      2.7639205034648795e-06, 2.7491968414397135e-07);
  return packs<N>([&](Index k) { return near_one[k] * from_bits(bits_of(shifted[k]) << 52U); });
}

/// The same for any z <= 0, -infinity included. Below -690 it is 0, which keeps slow subnormal
/// numbers out of later products. Knowing the sign saves half of a general exp's work.
template <Index N>
[[gnu::always_inline]] inline Packs<N> exp_nonpositive(const Packs<N>& z) {
  const Packs<N> values = exp_moderate(z);
  return packs<N>([&](Index k) { return z[k] < -690 ? Doubles{} : values[k]; });
}

/// ln(1 + y) for y >= 0, to a few roundings. Infinity counts as 2^1024.
template <Index N>
[[gnu::always_inline]] inline Packs<N> log1p_nonnegative(const Packs<N>& y) {
  // 1 + y = 2^j (1 + f), with 1 + f between sqrt(1/2) and sqrt(2), and ln(1 + f) = 2 artanh(r).
  Packs<N> j;
  const auto r = packs<N>([&](Index k) {
    const Unsigned whole = bits_of(1 + y[k]);
    const Unsigned exponent = (whole - bits_of(splat(std::numbers::sqrt2 / 2))) >> 52U;
    j[k] = from_bits(exponent | bits_of(splat(0x1p52))) - 0x1p52;
    const Doubles f = j[k] == 0 ? y[k] : from_bits(whole - (exponent << 52U)) - 1;
    return f / (2 + f);
  });
  const auto series = polynomial(packs<N>([&](Index k) { return r[k] * r[k]; }), 2.0,
                                 0.6666666666658716, 0.40000000052301665, 0.28571417124896875,
                                 0.22223372052862567, 0.1812363001685082, 0.1681997922923954);
  return packs<N>([&](Index k) { return j[k] * std::numbers::ln2 + r[k] * series[k]; });
}

/// Writes `function` of `argument(at)` to each pack of `out`, and returns the sum of the results,
/// which must be 0 in the lanes past the end if it is used. `function` takes any `Packs`.
template <class Argument, class Function>
[[gnu::always_inline, gnu::flatten]] inline double map_in_step(Out out, Argument argument,
                                                               Function function) {
  constexpr Index group = 5;  // measured best with 16 registers
  constexpr Index width = lanes<Doubles>;
  Doubles total{};
  Index start = 0;
  for (; start + group * width <= out.size(); start += group * width) {
    const auto at = [=](Index k) { return Whole{start + k * width}; };
    const auto results = function(packs<group>([&](Index k) { return argument(at(k)); }));
    for (Index k = 0; k < group; ++k) at(k).store(out.data(), results[k]);
    total += total_of(results);
  }
  sweep(out.size() - start, [&](auto at) {
    at.start += start;
    const Doubles result = function(Packs<1>{argument(at)})[0];
    at.store(out.data(), result);
    total += result;
  });
  return sum_of(total);
}

}  // namespace poise::POISE_ISA
