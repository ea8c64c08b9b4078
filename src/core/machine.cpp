#include "poise/core/machine.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "core/check.hpp"
#include "core/dispatch.hpp"

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

namespace poise {
namespace {

#ifdef _OPENMP
// A forked child inherits OpenMP's pool without its threads, and would wait for them for ever.
std::atomic<bool> forked{false};
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { forked = true; });
#endif

}  // namespace

Isa widest_isa() {
#ifdef POISE_X86
  const char* const variable = std::getenv("POISE_ISA");
  const std::string_view limit = variable != nullptr ? variable : "";
  __builtin_cpu_init();
  if (limit == "baseline" || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    return Isa::baseline;
  }
  // The processors that came before VBMI2 lower their clock for 512-bit vectors.
  const bool wide = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                    __builtin_cpu_supports("avx512vbmi2");
  return wide && limit != "avx2" ? Isa::avx512 : Isa::avx2;
#else
  return Isa::baseline;
#endif
}

std::string_view instruction_set() {
  static constexpr std::array names{"baseline", "avx2", "avx512"};
  return names.at(static_cast<std::size_t>(widest_isa()));
}

int usable_threads(int threads) {
  if (threads < 0) refuse("threads is ", threads, "; it must be positive, or 0 for all processors");
#ifdef _OPENMP
  if (forked || threads == 1) return 1;
  static const int processors = omp_get_num_procs();
  return std::min(threads == 0 ? omp_get_max_threads() : threads, processors);
#else
  return 1;
#endif
}

}  // namespace poise
