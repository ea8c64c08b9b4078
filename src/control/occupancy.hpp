#pragma once

#include "control/state_links.hpp"

namespace poise {

/// Where a policy spends its time in a tabular MDP, exactly.
class Occupancy final {
 public:
  /// The MDP must outlive this.
  explicit Occupancy(const TabularMDP& mdp, Poll poll = {});
  Occupancy(const Occupancy&) = delete;
  Occupancy& operator=(const Occupancy&) = delete;

  /// Writes the share of an episode's steps that is spent in each state, and returns the expected
  /// return. `policy` holds probabilities by state and action.
  double follow(In policy, Out distribution);

 private:
  /// The expected visits to each of the links' states.
  In count_visits();

  const TabularMDP& mdp_;
  const StateLinks& links_;
  Poll poll_;
  Vector room_;
  // Parts of the room, each on a cache line.
  Out values_;
  Out start_;
  Out now_;
  Out next_;
};

}  // namespace poise
