// SequenceForm::certify.
#include <cmath>

#include "core/careful_sum.hpp"
#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/games/sequence_form.hpp"

namespace poise {
namespace {

using Leaves = std::span<const GameTree::Leaf>;

// Projecting a point that rounding left outside would cost far more than all the rest.
Vector exact_plan(const Treeplex& treeplex, In given) {
  Vector plan(given.size());
  treeplex.to_behaviour(given, plan);
  treeplex.to_plan(plan, plan);
  if (!(squared_distance(plan, given) <= 1e-12 * static_cast<double>(plan.size()))) {
    refuse("the pair of plans lies outside the set; project it onto the set first");
  }
  return plan;
}

struct Outcome {
  double likeliest = 0;  // the payoff of the likeliest leaf
  double expected = 0;
};

Outcome outcome_of(const GameTree& tree, const PerPlayer<Vector>& plans) {
  const double origin = tree.origin();
  Outcome outcome;
  double highest = -1;
  for (const auto& [sequences, chance, payoff] : tree.leaves()) {
    const double probability = chance * plans[0][sequences[0]] * plans[1][sequences[1]];
    outcome.expected += probability * (payoff - origin);
    if (probability <= highest) continue;
    highest = probability;
    outcome.likeliest = payoff;
  }
  outcome.expected += origin;
  return outcome;
}

// What each of a player's sequences loses against the other's plan, and the sum of its terms'
// sizes.
struct Losses {
  Vector sums;
  Vector magnitudes;
};

// All that is measured from the outcome, in one pass over the leaves.
struct Deviations {
  PerPlayer<Losses> losses;
  double in_play = 0;  // the expected distance from the expected payoff
  double finest = 0;   // the least distance from the likeliest payoff to another or to 0, if any
};

Deviations deviations_from(const Outcome& outcome, Leaves leaves, const PerPlayer<Vector>& plans) {
  const auto [origin, expected] = outcome;
  PerPlayer<Losses> losses;
  for (const Index player : {row_player, column_player}) {
    losses[player] = {Vector(plans[player].size()), Vector(plans[player].size())};
  }
  double in_play = 0;
  double finest = origin != 0 ? std::abs(origin) : infinity;
  for (const auto& [sequences, chance, payoff] : leaves) {
    const PerPlayer<double> shares{plans[0][sequences[0]], plans[1][sequences[1]]};
    in_play += chance * std::abs(payoff - expected) * shares[0] * shares[1];
    finest = std::min(finest, payoff != origin ? std::abs(payoff - origin) : infinity);
    const double gain = chance * (payoff - origin);
    for (const Index player : {row_player, column_player}) {
      const double loss = (player == row_player ? -gain : gain) * shares[opponent_of(player)];
      losses[player].sums[sequences[player]] += loss;
      losses[player].magnitudes[sequences[player]] += std::abs(loss);
    }
  }
  return {std::move(losses), in_play, finest < infinity ? finest : 0};
}

// The best that one player can do against the other's plan.
struct Reply {
  double gain;      // over `origin`; never below the exact gain, underflow apart
  double rounding;  // the share of `gain` that allows for rounding
};

Reply best_reply(const Treeplex& treeplex, Losses losses, double relative) {
  Vector& lowered = losses.magnitudes;
  add_scaled(losses.sums, -relative, losses.magnitudes, lowered);
  const double gain = -treeplex.add_least(lowered);
  return {gain, std::max(0.0, gain + treeplex.add_least(losses.sums))};
}

}  // namespace

Certificate SequenceForm::certify(In z) const {
  check_vector(z, set_->dim(), "the pair of plans");
  const PerPlayer<Vector> plans{exact_plan(treeplex(row_player), part(row_player).of(z)),
                                exact_plan(treeplex(column_player), part(column_player).of(z))};
  // Measured from a payoff that is in play, the others keep all their digits.
  const Outcome outcome = outcome_of(tree_, plans);
  const double origin = outcome.likeliest;
  auto [losses, in_play, finest] = deviations_from(outcome, tree_.leaves(), plans);
  const double relative = 0.51 * epsilon * static_cast<double>(tree_.roundings());
  const Reply row = best_reply(treeplex(row_player), std::move(losses[row_player]), relative);
  const Reply column =
      best_reply(treeplex(column_player), std::move(losses[column_player]), relative);

  const double error = tree_.error();
  const double rounding = 2 * (row.rounding + column.rounding);
  Certificate certificate{.value = std::max(0.0, row.gain + column.gain) + error,
                          .scale = in_play,
                          .floor = rounding + 1.001 * error,
                          .optimum = Interval{add_towards(origin, -column.gain - error, -infinity),
                                              add_towards(origin, row.gain + error, infinity)}};
  // When nearly all play is on one payoff that scale vanishes, so the finest difference that the
  // game makes holds it up.
  if (64 * in_play < traits().scale) {
    certificate.scale = std::max(in_play, finest);
  }
  // Once only rounding is left, the payoffs that the best replies meet count too, up to the value's
  // size.
  if (row.gain + column.gain <= rounding) {
    const double size = std::max(certificate.scale, std::abs(origin));
    certificate.scale = std::max(certificate.scale, std::min(rounding / relative, size));
  }
  return certificate;
}

}  // namespace poise
