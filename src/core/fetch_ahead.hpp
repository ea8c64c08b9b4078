#pragma once

#include <cstdint>

namespace poise {

/// Asks for the memory a little way past `place`, which need not exist. A loop that reads a long
/// array gains by it, since the processor's own guesses stop at the end of each page.
[[gnu::always_inline]] inline void fetch_ahead(const void* place) {
  constexpr std::uintptr_t distance = 2048;
  const std::uintptr_t ahead = __builtin_bit_cast(std::uintptr_t, place) + distance;
  __builtin_prefetch(__builtin_bit_cast(const void*, ahead));
}

}  // namespace poise
