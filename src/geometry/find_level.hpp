// The root finder behind every potential's normalisation, and the projections onto a simplex.
#pragma once

namespace poise {

/// What one pass over the weights proposes.
struct Probe {
  double next;
  /// Whether `next` is the root, as nearly as it is wanted.
  bool settled;
};

/// The search for the level, at most `ceiling`, at which weights sum to their total.
///
/// The sum is convex and increasing in the level, and each probe proposes the root of a model that
/// lies below it, such as its tangent. So from any start the first step lands at or above the root
/// and the rest descend to it, with no need of a bracket. Any further step that fails to descend is
/// rounding, and the second of those ends the search.
struct LevelSearch {
  double level;
  double ceiling;
  int stalls = 0;

  /// Takes the probe at `level`, and returns whether to go on.
  [[gnu::always_inline]] bool follow(Probe probe) {
    if (!(probe.next < level)) ++stalls;
    level = probe.next > ceiling ? ceiling : probe.next;
    return !probe.settled && stalls < 3;
  }
};

/// The whole search, with the probes of `pass(level)`.
template <class Pass>
[[gnu::always_inline]] inline double find_level(double level, double ceiling, Pass pass) {
  LevelSearch search{level, ceiling};
  while (search.follow(pass(search.level))) {
  }
  return search.level;
}

}  // namespace poise
