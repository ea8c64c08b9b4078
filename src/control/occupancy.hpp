#pragma once

#include "control/cholesky_factor.hpp"
#include "poise/control/tabular_mdp.hpp"

namespace poise {

/// Where a policy spends its time in a tabular MDP, exactly.
///
/// A step pulls mass along links into each state that can be reached at all. The states are sorted
/// by their number of links and taken four at a time, so the loop has four independent sums and no
/// branch that depends on the state.
class Occupancy final {
 public:
  /// The MDP must outlive this.
  explicit Occupancy(const TabularMdp& mdp, Poll poll = {});

  /// Writes the share of an episode's steps that is spent in each state, and returns the expected
  /// return. `policy` holds probabilities by state and action.
  double follow(In policy, Out distribution);

 private:
  struct Contribution {
    std::uint32_t link;
    std::uint32_t pair;
    double probability;
  };

  void pull();

  const TabularMdp& mdp_;
  Poll poll_;
  std::vector<Index> states_;           // by place
  std::vector<Index> ends_;             // of the links of each four places
  std::vector<std::uint32_t> sources_;  // places, by link
  std::vector<Contribution> contributions_;
  Vector chances_;
  Vector now_;
  Vector next_;
  Vector total_;
};

}  // namespace poise
