#pragma once

#include "control/cholesky_factor.hpp"
#include "poise/control/tabular_mdp.hpp"

namespace poise {

/// Where a policy spends its time in a tabular MDP, exactly.
///
/// A step pulls mass along links into each state that can be reached at all. The states are sorted
/// by their number of links, so that the slices need little padding.
class Occupancy final {
 public:
  /// The MDP must outlive this.
  explicit Occupancy(const TabularMDP& mdp, Poll poll = {});

  /// Writes the share of an episode's steps that is spent in each state, and returns the expected
  /// return. `policy` holds probabilities by state and action.
  double follow(In policy, Out distribution);

 private:
  struct Contribution {
    std::uint32_t link;
    std::uint32_t pair;
    double probability;
  };

  const TabularMDP& mdp_;
  Poll poll_;
  std::vector<Index> states_;  // by place
  RowSlices links_;            // to places from places
  std::vector<Contribution> contributions_;
  Vector now_;
  Vector next_;
  Vector total_;
};

}  // namespace poise
