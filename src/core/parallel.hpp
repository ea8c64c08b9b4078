// Loops on several threads.
#pragma once

#include <algorithm>
#include <atomic>

#include "poise/core/machine.hpp"
#include "poise/core/types.hpp"

namespace poise {

/// Times one parallel loop against what the calling thread would have taken alone. When other
/// programs keep the cores busy, every loop waits a whole time slice for a thread that is not
/// running, and a solve can take a hundred times as long as on one thread. So after a loss the
/// caller works alone for a while, and for longer each time that it happens again.
class TeamTrial final {
 public:
  static bool resting();

  TeamTrial();
  /// Around the calling thread's own pieces, which are `share` of all.
  void start_share();
  void end_share(double share);
  void judge() const;

 private:
  double start_;
  double alone_ = 0;
};

/// Calls `body(range)` on consecutive pieces of [0, size), each `grain` long but for the last.
/// The pieces do not depend on `threads`, so neither does a result. `body` must not throw.
template <class Body>
void parallel_for(Index size, Index grain, [[maybe_unused]] int threads, const Body& body) {
  const Index pieces = (size + grain - 1) / grain;
  const auto run = [&](Index piece) {
    body(Range{piece * grain, std::min(grain, size - piece * grain)});
  };
#ifdef _OPENMP
  if (const int team = pieces > 1 ? usable_threads(threads) : 1;
      team > 1 && !TeamTrial::resting()) {
    // With one piece each, a thread keeps its data in its cache from one call to the next. With
    // more, a core that is slowed by other work takes fewer.
    std::atomic<Index> next{static_cast<Index>(team)};
    TeamTrial trial;
#pragma omp parallel for num_threads(team) schedule(static, 1)
    for (Index first = 0; first < static_cast<Index>(team); ++first) {
      if (first == 0) trial.start_share();
      Index done = 0;
      for (Index piece = first; piece < pieces; piece = next++, ++done) run(piece);
      if (first == 0) trial.end_share(static_cast<double>(done) / static_cast<double>(pieces));
    }
    trial.judge();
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
