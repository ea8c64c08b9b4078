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

// The least distance from `payoff` to a different one, or to 0. It is 0 if there is none.
double finest_difference(Leaves leaves, double payoff) {
  double finest = payoff != 0 ? std::abs(payoff) : infinity;
  for (const GameTree::Leaf& leaf : leaves) {
    if (leaf.payoff != payoff) finest = std::min(finest, std::abs(leaf.payoff - payoff));
  }
  return finest < infinity ? finest : 0;
}

// The best that one player can do against the other's plan.
struct Reply {
  double gain;      // over `origin`; never below the exact gain, underflow apart
  double rounding;  // the share of `gain` that allows for rounding
};

Reply best_reply(const GameTree& tree, Index player, In opponent, double origin, double relative) {
  const Treeplex& treeplex = *tree.treeplex(player);
  const double sign = player == row_player ? -1 : 1;
  Vector losses(treeplex.dim());
  Vector lowered(treeplex.dim());
  for (const auto& [sequences, chance, payoff] : tree.leaves()) {
    const double loss =
        sign * chance * (payoff - origin) * opponent[sequences[opponent_of(player)]];
    losses[sequences[player]] += loss;
    lowered[sequences[player]] -= std::abs(loss);
  }
  add_scaled(losses, relative, lowered, lowered);
  const double gain = -treeplex.add_least(lowered);
  return {gain, std::max(0.0, gain + treeplex.add_least(losses))};
}

}  // namespace

Certificate SequenceForm::certify(In z) const {
  check_vector(z, set_->dim(), "the pair of plans");
  const PerPlayer<Vector> plans{exact_plan(treeplex(row_player), part(row_player).of(z)),
                                exact_plan(treeplex(column_player), part(column_player).of(z))};
  // Measured from a payoff that is in play, the others keep all their digits.
  const auto [origin, expected] = outcome_of(tree_, plans);
  double in_play = 0;
  for (const auto& [sequences, chance, payoff] : tree_.leaves()) {
    in_play +=
        chance * std::abs(payoff - expected) * plans[0][sequences[0]] * plans[1][sequences[1]];
  }
  const double relative = 0.51 * epsilon * static_cast<double>(tree_.roundings());
  const Reply row = best_reply(tree_, row_player, plans[column_player], origin, relative);
  const Reply column = best_reply(tree_, column_player, plans[row_player], origin, relative);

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
    certificate.scale = std::max(in_play, finest_difference(tree_.leaves(), origin));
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
