// Checks and sums of outcomes, for tables and logs alike.
#pragma once

#include "poise/control/tabular_mdp.hpp"

namespace poise {

/// By state and action.
struct OutcomeSums {
  /// The total probability.
  Vector mass;
  /// The mean reward, and the chance of going on to each state; 0 where there is no mass.
  Vector rewards;
  Matrix transitions;
};

OutcomeSums sum_outcomes(Index states, Index actions, std::span<const MdpOutcome> outcomes);

/// Refuses a table whose `width` entries for each state are not probabilities that sum to 1.
void check_policy(In policy, Index states, Index width, const char* name);

void check_discount(double discount);

/// Writes rewards + discount * transitions * values.
void back_up(const Matrix& transitions, In rewards, double discount, In values, Out out);

}  // namespace poise
