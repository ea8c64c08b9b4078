#pragma once

#include "traffic/recent_moves.hpp"

namespace poise {

/// Forks that share steep links undo each other's steps, and creep along together. This carries
/// them further the way they have gone in the last few calls, each until a branch is empty.
class Extrapolator final {
 public:
  Extrapolator(const BranchLoads& state, int threads);

  /// The costs must be exact, and are left so. Returns the links that it visited.
  Index extrapolate(BranchLoads& state);

  void forget() {
    earlier_.clear();
    recent_.clear();
  }

 private:
  /// A run of forks that one thread follows, with its scratch memory.
  struct alignas(64) Part {
    Index first = 0;
    Index end = 0;
    Vector amounts;
    Vector link_changes;
    Index work = 0;
  };

  void find_direction(BranchLoads& state);
  void follow_direction(BranchLoads& state, Part& part);
  void follow_direction(BranchLoads& state);
  void try_length(const BranchLoads& state, double length);
  [[nodiscard]] double last_stop_before(double length) const;
  void spread(const BranchLoads& state, Index fork, double length, Part& part) const;

  int threads_;
  std::vector<Part> parts_;
  Vector earlier_;
  RecentMoves recent_;
  Vector direction_;
  /// How far each fork can go along the direction.
  Vector room_;
  Vector unclipped_;
  Vector best_;
};

}  // namespace poise
