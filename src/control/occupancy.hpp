#pragma once

#include "control/state_links.hpp"

namespace poise {

/// Where a policy spends its time in a tabular MDP, exactly.
class Occupancy final {
 public:
  /// The MDP must outlive this.
  Occupancy(const TabularMDP& mdp, Poll poll);

  /// Writes the share of an episode's steps that is spent in each state, and returns the expected
  /// return. `policy` holds probabilities by state and action.
  double follow(In policy, Out distribution);

 private:
  /// Leaves in `visits_` the expected visits to each of the links' states.
  void count_visits();
  /// Moves `now_` on, and leaves the one before in `next_`.
  void take_step();
  /// Adds the remaining `windows` in closed form, if it can.
  bool finish(Index windows);

  const TabularMDP& mdp_;
  const StateLinks& links_;
  Poll poll_;
  Index step_ = 0;
  Index unpolled_ = 0;  // work
  PackedVector room_;
  // Parts of the room, each on a cache line.
  Out values_;
  Out visits_;
  Out now_;
  Out next_;
};

}  // namespace poise
