#include "poise/core/machine.hpp"

#include <algorithm>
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

bool use_avx2() {
#ifdef POISE_HAS_AVX2
  const char* const forced = std::getenv("POISE_ISA");
  if (forced != nullptr && std::string_view(forced) == "baseline") return false;
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

std::string_view instruction_set() { return use_avx2() ? "avx2" : "baseline"; }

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
