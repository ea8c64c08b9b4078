#include "poise/control/tabular_mdp.hpp"

#include <cmath>

#include "control/occupancy.hpp"
#include "control/outcomes.hpp"
#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/core/digest.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

// Loose enough for probabilities that were written in float32, or to six decimals.
bool is_one(double total) { return std::abs(total - 1) <= 1e-5; }

void check_outcome(const MdpOutcome& outcome, Index states, Index actions) {
  const auto fail = [&](const auto&... what) {
    refuse("state ", outcome.state, ", action ", outcome.action, ": ", what...);
  };
  if (outcome.state >= states || outcome.action >= actions) {
    fail("there are only ", states, " states and ", actions, " actions, numbered from 0");
  }
  if (outcome.next >= states) {
    fail("the next state is ", outcome.next, "; the last is ", states - 1);
  }
  if (!(outcome.probability >= 0 && outcome.probability < infinity)) {
    fail("a probability is ", outcome.probability, "; it must be finite and at least 0");
  }
  if (!(std::abs(outcome.reward) < 1e100)) {
    fail("a reward is ", outcome.reward, "; it must be finite, and below 1e100 in size");
  }
}

}  // namespace

OutcomeSums sum_outcomes(Index states, Index actions, std::span<const MdpOutcome> outcomes) {
  if (states == 0 || actions == 0 || states > most_mdp_pairs / actions) {
    refuse("there are ", states, " states and ", actions, " actions; their product must lie ",
           "between 1 and ", most_mdp_pairs);
  }
  Vector mass(states * actions);
  Vector rewards(mass);
  for (const MdpOutcome& outcome : outcomes) {
    check_outcome(outcome, states, actions);
    mass[outcome.state * actions + outcome.action] += outcome.probability;
  }
  std::vector<Entry> entries;
  entries.reserve(outcomes.size());
  for (const MdpOutcome& outcome : outcomes) {
    if (outcome.probability == 0) continue;
    const Index pair = outcome.state * actions + outcome.action;
    const double chance = outcome.probability / mass[pair];
    rewards[pair] += chance * outcome.reward;
    if (!outcome.terminated) entries.push_back({pair, outcome.next, chance});
  }
  return {std::move(mass), std::move(rewards), Matrix::sparse({states * actions, states}, entries)};
}

void check_policy(In policy, Index states, Index width, const char* name) {
  check_vector(policy, states * width, name);
  for (Index s = 0; s < states; ++s) {
    const In row = policy.subspan(s * width, width);
    if (survey(row).least < 0 || !is_one(sum(row))) {
      refuse(name, states > 1 ? concat(" in state ", s) : "", " has probabilities that sum to ",
             to_text(sum(row), 7), "; they must be at least 0 and sum to 1");
    }
  }
}

void check_discount(double discount) {
  if (!(discount >= 0 && discount <= 1)) {
    refuse("discount is ", discount, "; it must lie between 0 and 1");
  }
}

void back_up(const Matrix& transitions, In rewards, double discount, In values, Out out) {
  transitions.multiply(values, out);
  add_scaled(rewards, discount, out, out);
}

TabularMDP::TabularMDP(Index states, Index actions, std::span<const MdpOutcome> outcomes,
                       Vector start, Index horizon)
    : actions_(actions), horizon_(horizon), start_(std::move(start)), transitions_{{0}} {
  OutcomeSums sums = sum_outcomes(states, actions, outcomes);
  for (Index pair = 0; pair < sums.mass.size(); ++pair) {
    if (!is_one(sums.mass[pair])) {
      refuse("state ", pair / actions, ", action ", pair % actions,
             ": the probabilities of the next states sum to ", to_text(sums.mass[pair], 7),
             "; they must sum to 1");
    }
  }
  check_policy(start_, 1, states, "the start");
  scale(1 / sum(start_), start_, start_);
  if (horizon == 0) refuse("horizon is 0; an episode needs at least one step");
  rewards_ = std::move(sums.rewards);
  transitions_ = std::move(sums.transitions);
  links_ = std::make_shared<StateLinks>(*this);
}

std::uint64_t TabularMDP::fingerprint() const {
  return Digest()
      .add(transitions_.fingerprint())
      .add_all(rewards_)
      .add_all(start_)
      .add(horizon_)
      .value();
}

double TabularMDP::expected_return(In policy) const {
  check_policy(policy, states(), actions_, "the policy");
  Vector distribution(states());
  return Occupancy(*this, heed_interrupt).follow(policy, distribution);
}

std::vector<Index> TabularMDP::optimal_actions(double discount) const {
  if (!(discount >= 0 && discount <= 0.9999)) {
    refuse("discount is ", discount, "; it must lie between 0 and 0.9999");
  }
  Vector values(states());
  Vector q(rewards_.size());
  const auto row = [&](Index s) { return In(q).subspan(s * actions_, actions_); };
  // The error shrinks by the discount in each sweep, so this many bring it down to rounding.
  const auto sweeps = static_cast<Index>(std::log(epsilon) / std::log(discount)) + 1;
  for (Index sweep = 0; sweep < sweeps; ++sweep) {
    heed_interrupt();
    back_up(transitions_, rewards_, discount, values, q);
    bool moved = false;
    for (Index s = 0; s < states(); ++s) {
      const double best = *std::max_element(row(s).begin(), row(s).end());
      moved = moved || std::abs(best - values[s]) > 4 * epsilon * std::abs(best);
      values[s] = best;
    }
    if (!moved) break;
  }
  std::vector<Index> best(states());
  for (Index s = 0; s < states(); ++s) {
    while (row(s)[best[s]] < values[s] - 1e-11 * std::abs(values[s])) ++best[s];
  }
  return best;
}

}  // namespace poise
