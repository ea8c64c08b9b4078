#pragma once

#include <memory>

#include "poise/core/matrix.hpp"

namespace poise {

/// One thing that may follow an action in a state.
struct MdpOutcome {
  Index state = 0;
  Index action = 0;
  Index next = 0;
  double probability = 1;
  double reward = 0;
  /// The episode ends, and nothing more is earned.
  bool terminated = false;
};

struct StateLinks;

/// The most states times actions.
inline constexpr Index most_mdp_pairs = 50'000'000;

/// A Markov decision process with finitely many states and actions, played for `horizon` steps.
/// A table by state and action holds the actions of state 0 first.
class TabularMDP final {
 public:
  /// The outcomes of every state and action, in any order, must have probabilities that sum to 1.
  /// So must `start`.
  TabularMDP(Index states, Index actions, std::span<const MdpOutcome> outcomes, Vector start,
             Index horizon);

  [[nodiscard]] Index states() const { return start_.size(); }
  [[nodiscard]] Index actions() const { return actions_; }
  [[nodiscard]] Index horizon() const { return horizon_; }
  [[nodiscard]] In start() const { return start_; }
  /// The expected reward, by state and action.
  [[nodiscard]] In rewards() const { return rewards_; }
  /// A row for each state and action: the chance of going on to each state.
  [[nodiscard]] const Matrix& transitions() const { return transitions_; }

  /// The expected total reward of a policy, given as probabilities by state and action.
  [[nodiscard]] double expected_return(In policy) const;

  /// An optimal action for each state, and of several the lowest. `discount` is below 1.
  [[nodiscard]] std::vector<Index> optimal_actions(double discount = 0.99) const;

  /// A `Digest` of the table, the start and the horizon.
  [[nodiscard]] std::uint64_t fingerprint() const;

 private:
  friend class Occupancy;

  Index actions_;
  Index horizon_;
  Vector start_;
  Vector rewards_;
  Matrix transitions_;
  std::shared_ptr<const StateLinks> links_;
};

}  // namespace poise
