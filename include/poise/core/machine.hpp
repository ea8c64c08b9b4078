#pragma once

#include <string_view>

namespace poise {

/// The vector instructions in use: "avx512", "avx2" or "baseline". They are chosen once, from what
/// the processor offers; the environment variable POISE_ISA may name narrower ones.
std::string_view instruction_set();

/// How many threads a `threads` option stands for: 0 means every processor available, and more
/// than that is never used. Without OpenMP, and in a forked child, the answer is 1.
int usable_threads(int threads);

}  // namespace poise
