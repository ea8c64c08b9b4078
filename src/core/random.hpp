// Random numbers as functions of a seed and a counter. With no state to carry, the same run gives
// the same bits on any thread or restart.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace poise {

/// The `counter`-th 64 bits of the stream `seed` (SplitMix64). They serve as the seed of a stream
/// of their own, such as one round's.
inline std::uint64_t substream(std::uint64_t seed, std::uint64_t counter) {
  std::uint64_t z = seed + (counter + 1) * 0x9e3779b97f4a7c15U;
  z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
  return z ^ (z >> 31U);
}

/// Uniform on [0, 1).
inline double uniform(std::uint64_t seed, std::uint64_t counter) {
  return static_cast<double>(substream(seed, counter) >> 11U) * 0x1p-53;
}

/// Standard normal (Box and Muller).
inline double normal(std::uint64_t seed, std::uint64_t counter) {
  const double radius = std::sqrt(-2 * std::log(1 - uniform(seed, 2 * counter)));
  return radius * std::cos(2 * std::numbers::pi * uniform(seed, 2 * counter + 1));
}

}  // namespace poise
