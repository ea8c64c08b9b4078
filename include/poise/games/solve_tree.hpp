#pragma once

#include "poise/games/sequence_form.hpp"
#include "poise/games/solve_game.hpp"

namespace poise {

/// The default method for a game tree. A game of perfect information is solved by backward
/// induction. On any other it runs predictive CFR+, and once that has cost a fair share of what an
/// interior-point method would, it lets that method finish. The game must outlive it.
std::unique_ptr<Method> make_tree_method(const SequenceForm& game);

/// The most entries in the interior-point method's factors (256 MiB). On a tree that needs more,
/// regret minimisation runs alone.
inline constexpr Index most_factor_entries = Index{1} << 25U;

/// `x` holds plans, and `row` and `column` the behaviour strategies. `GameTree::mix` picks out an
/// information set's probabilities.
struct TreeResult : ZeroSumResult {
  /// Half the gap: what a best response gains, averaged over the two players.
  double exploitability = 0;
};

/// Finds an equilibrium of a game tree. `options.method` may also be one of `regret_rule_names`,
/// with which the players take turns. A learner's name puts one such learner at each information
/// set, and the players move together.
TreeResult solve_game(const GameTree& tree, const GameOptions& options = {});

/// The same by the caller's learner, on the product of the two players' treeplexes.
TreeResult solve_game(const GameTree& tree, Learner& learner, const GameOptions& options = {});

}  // namespace poise
