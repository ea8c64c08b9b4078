// What the fuzzers share. Bad input may be refused with `InvalidArgument`; anything else is a
// fault.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "poise/core/errors.hpp"
#include "poise/core/types.hpp"

namespace poise::fuzz {

/// Each fuzzer defines this.
void run(std::string_view input);

inline void expect(bool holds) {
  if (!holds) std::abort();
}

}  // namespace poise::fuzz

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's entry
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    poise::fuzz::run({data, size});
  } catch (const poise::InvalidArgument&) {
    return 0;
  }
  return 0;
}
