// Elementary functions on packs, for `*_kernels.cpp` files only.
#pragma once

#include <numbers>

#include "core/simd.hpp"

namespace poise::POISE_ISA {

/// exp(z) for z <= 0, -infinity included, to a few roundings. Below -690 it is 0, which keeps slow
/// subnormal numbers out of later products. Knowing the sign saves half of a general exp's work.
inline Doubles exp_nonpositive(Doubles z) {
  // z = k ln 2 + r. Adding this constant leaves the nearest integer in the low bits.
  constexpr double rounder = 0x1.8p52;
  constexpr double ln2_high = 0x1.62e42feep-1;
  constexpr double ln2_low = 0x1.a39ef35793c76p-33;
  const Doubles shifted = z * std::numbers::log2e + rounder;
  const Doubles k = shifted - rounder;
  const Doubles r = (z - k * ln2_high) - k * ln2_low;

  // Taylor's series, its odd and even terms apart so that they run side by side.
  const Doubles s = r * r;
  const Doubles odd =
      1 + s * (1. / 6 + s * (1. / 120 + s * (1. / 5040 + s * (1. / 362880 + s * (1. / 39916800)))));
  const Doubles even =
      1. / 2 +
      s * (1. / 24 + s * (1. / 720 + s * (1. / 40320 + s * (1. / 3628800 + s * (1. / 479001600)))));
  const Doubles near_one = 1 + r * (odd + r * even);

  using Unsigned [[gnu::vector_size(pack_bytes)]] = std::uint64_t;
  const Unsigned bits =
      __builtin_bit_cast(Unsigned, near_one) + (__builtin_bit_cast(Unsigned, shifted) << 52U);
  return z < -690 ? Doubles{} : __builtin_bit_cast(Doubles, bits);
}

}  // namespace poise::POISE_ISA
