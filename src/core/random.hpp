#pragma once

#include <cstdint>

namespace poise {

/// The `counter`-th number of the stream `seed`, uniform on [0, 1) (SplitMix64). With no state to
/// carry, the same run gives the same bits on any platform, thread or restart.
inline double uniform(std::uint64_t seed, std::uint64_t counter) {
  std::uint64_t z = seed + (counter + 1) * 0x9e3779b97f4a7c15U;
  z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
  return static_cast<double>((z ^ (z >> 31U)) >> 11U) * 0x1p-53;
}

}  // namespace poise
