// The root finder behind every potential's normalisation, and the projections onto a simplex.
#pragma once

namespace poise {

/// What one pass over the weights proposes.
struct Probe {
  double next;
  /// Whether `next` is the root, as nearly as it is wanted.
  bool settled;
};

/// Finds the level, at most `ceiling`, at which weights sum to their total.
///
/// The sum is convex and increasing in the level, and `pass(level)` proposes the root of a model
/// that lies below it, such as its tangent. So from any start the first step lands at or above the
/// root and the rest descend to it, with no need of a bracket. Any further step that fails to
/// descend is rounding, and the second of those ends the search.
template <class Pass>
[[gnu::always_inline]] inline double find_level(double level, double ceiling, Pass pass) {
  for (int stalls = 0; stalls < 3;) {
    const Probe probe = pass(level);
    if (!(probe.next < level)) ++stalls;
    level = probe.next > ceiling ? ceiling : probe.next;
    if (probe.settled) break;
  }
  return level;
}

}  // namespace poise
