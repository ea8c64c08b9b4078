// The only place that starts threads.
#pragma once

#include <algorithm>
#include <atomic>

#include "poise/core/machine.hpp"
#include "poise/core/types.hpp"

namespace poise {

/// Calls `body(range)` on consecutive pieces of [0, size), each `grain` long but for the last.
/// The pieces do not depend on `threads`, so neither does a result. `body` must not throw.
template <class Body>
void parallel_for(Index size, Index grain, [[maybe_unused]] int threads, const Body& body) {
  const Index pieces = (size + grain - 1) / grain;
  const auto run = [&](Index piece) {
    body(Range{piece * grain, std::min(grain, size - piece * grain)});
  };
#ifdef _OPENMP
  if (const int team = pieces > 1 ? usable_threads(threads) : 1; team > 1) {
    // With one piece each, a thread keeps its data in its cache from one call to the next. With
    // more, a core that is slowed by other work takes fewer.
    std::atomic<Index> next{static_cast<Index>(team)};
#pragma omp parallel for num_threads(team) schedule(static, 1)
    for (Index first = 0; first < static_cast<Index>(team); ++first) {
      for (Index piece = first; piece < pieces; piece = next++) run(piece);
    }
    return;
  }
#endif
  for (Index piece = 0; piece < pieces; ++piece) run(piece);
}

/// Gives each thread one piece of [0, size), for a `body` that treats every index alike wherever
/// the cuts fall. They fall on multiples of 16, which keeps vector lanes and cache lines whole.
/// `entries` is the number of matrix entries that the whole job reads: a small one stays serial.
template <class Body>
void parallel_split(Index size, Index entries, int threads, const Body& body) {
  constexpr Index entries_per_thread = 1U << 16U;
  const Index worthwhile = entries / entries_per_thread;
  const Index team =
      worthwhile < 2 ? 1 : std::min(worthwhile, static_cast<Index>(usable_threads(threads)));
  parallel_for(size, (size / team / 16 + 1) * 16, static_cast<int>(team), body);
}

}  // namespace poise
