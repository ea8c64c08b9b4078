#pragma once

#include "poise/games/game_tree.hpp"
#include "poise/problems/problem.hpp"

namespace poise {

/// A game tree as a saddle-point problem: `MatrixGame` with treeplexes in place of simplices. A
/// decision is the row player's plan followed by the column player's.
class SequenceForm final : public Problem {
 public:
  explicit SequenceForm(GameTree tree, int threads = 0);

  [[nodiscard]] const GameTree& tree() const { return tree_; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] const Treeplex& treeplex(Index player) const { return *tree_.treeplex(player); }

  /// Where a player's plan lies in a decision.
  [[nodiscard]] Range part(Index player) const {
    return {player == row_player ? 0 : treeplex(row_player).dim(), treeplex(player).dim()};
  }

  /// The gradient of a player's loss against the opponent's plan.
  void losses(Index player, In opponent, Out gradient) const;

  [[nodiscard]] const SetPtr& set() const override { return set_; }
  [[nodiscard]] Traits traits() const override;
  [[nodiscard]] std::unique_ptr<Loss> make_loss() const override;

  /// The gap and bounds on the value for the behaviours that `z` stands for, from each player's
  /// exact best response. They are summed over the leaves themselves, and widened by the worst
  /// rounding that can cause. The scale is the mean distance from the value of the payoffs in play.
  [[nodiscard]] Certificate certify(In z) const override;
  [[nodiscard]] std::uint64_t fingerprint() const override;

 private:
  GameTree tree_;
  int threads_;
  SetPtr set_;
};

}  // namespace poise
