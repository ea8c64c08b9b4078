#pragma once

#include "control/state_links.hpp"
#include "core/buffer.hpp"

namespace poise {

/// Where a policy spends its time in a tabular MDP, exactly.
class Occupancy final {
 public:
  /// The MDP must outlive this.
  explicit Occupancy(const TabularMDP& mdp, Poll poll = {});

  /// Writes the share of an episode's steps that is spent in each state, and returns the expected
  /// return. `policy` holds probabilities by state and action.
  double follow(In policy, Out distribution);

 private:
  /// Leaves in `visits_` the expected visits to each of the links' states.
  void count_visits();
  /// Adds the remaining `steps` in closed form, if it can.
  bool finish(Index steps);

  const TabularMDP& mdp_;
  const StateLinks& links_;
  Poll poll_;
  Buffer<double> room_;
  // Parts of the room, each on a cache line.
  Out values_;
  Out visits_;
  Out now_;
  Out next_;
};

}  // namespace poise
