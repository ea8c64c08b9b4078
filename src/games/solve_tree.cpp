#include "poise/games/solve_tree.hpp"

#include "core/check.hpp"
#include "games/solve_zero_sum.hpp"
#include "games/turns.hpp"
#include "poise/core/interrupt.hpp"
#include "poise/geometry/simplex.hpp"
#include "poise/learners/counterfactual_regret.hpp"
#include "poise/learners/make_learner.hpp"
#include "poise/learners/per_factor.hpp"
#include "poise/solve/play.hpp"

namespace poise {
namespace {

TreeResult in_tree_terms(ZeroSumResult result, const SequenceForm& game) {
  game.treeplex(row_player).to_behaviour(result.row, result.row);
  game.treeplex(column_player).to_behaviour(result.column, result.column);
  const double exploitability = result.gap / 2;
  return {std::move(result), exploitability};
}

// An information set has a gradient to show, and no whole loss.
void check_local_learner(std::string_view method) {
  std::string known = "auto";
  for (const std::string_view name : regret_rule_names()) known += concat(", ", name);
  for (const std::string_view name : learner_names()) {
    if (make_learner(name, std::make_shared<Simplex>(2))->needs() != Feedback::gradient) continue;
    if (name == method) return;
    known += concat(", ", name);
  }
  refuse("there is no method '", method, "' for a game tree; choose one of ", known);
}

// Both players, with one of the named learners at each of their forks.
PerFactor local_learners(const GameTree& tree, const GameOptions& options) {
  check_local_learner(options.method);
  std::vector<std::shared_ptr<Learner>> players;
  for (const Index player : {row_player, column_player}) {
    std::vector<std::shared_ptr<Learner>> locals;
    for (const Factor& factor : factors_of(tree.treeplex(player)->behaviours())) {
      heed_interrupt();
      locals.push_back(make_learner(options.method, factor.set, options.learner));
    }
    players.push_back(std::make_shared<CounterfactualRegret>(
        tree.treeplex(player), std::make_shared<PerFactor>(std::move(locals))));
  }
  return PerFactor(std::move(players));
}

}  // namespace

TreeResult solve_game(const GameTree& tree, const GameOptions& options) {
  const std::optional<RegretRule> rule = regret_rule(options.method);
  if (!rule && options.method != "auto") {
    PerFactor learner = local_learners(tree, options);
    return solve_game(tree, learner, options);
  }
  const SetUp set_up;
  const SequenceForm game(tree, options.threads);
  const auto method = rule ? std::make_unique<Turns>(game, *rule) : make_tree_method(game);
  return in_tree_terms(solve_zero_sum(game, *method, options, rule.has_value(), set_up), game);
}

TreeResult solve_game(const GameTree& tree, Learner& learner, const GameOptions& options) {
  const SetUp set_up;
  const SequenceForm game(tree, options.threads);
  Play play(game, learner);
  return in_tree_terms(solve_zero_sum(game, play, options, /*by_learner=*/true, set_up), game);
}

}  // namespace poise
