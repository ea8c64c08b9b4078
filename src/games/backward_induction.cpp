#include "games/backward_induction.hpp"

#include <algorithm>

#include "core/vectors.hpp"

namespace poise {

Vector backward_induction(const SequenceForm& game) {
  const GameTree& tree = game.tree();
  const Index second = game.part(column_player).start;
  std::vector<std::uint32_t> lateness(game.set()->dim());
  PerPlayer<std::span<const std::uint32_t>> left{tree.depths(0), tree.depths(1)};
  for (const Index player : {row_player, column_player}) {
    const std::span<std::uint32_t> own = game.part(player).of(std::span(lateness));
    for (Index fork = 0; fork < left[player].size(); ++fork) {
      std::ranges::fill(game.treeplex(player).actions(fork).of(own), left[player][fork] + 1);
    }
  }
  // Whatever follows a pair of sequences counts for the one that was played last. Once a fork has
  // passed on its best action's worth, its entries become its behaviour.
  Vector z(lateness.size());
  const auto worth_of = [&](Index row, Index column) -> double& {
    return z[lateness[row] > lateness[second + column] ? row : second + column];
  };
  for (const auto& [sequences, chance, payoff] : tree.leaves()) {
    worth_of(sequences[0], sequences[1]) += chance * (payoff - tree.origin());
  }
  while (!left[0].empty() || !left[1].empty()) {
    const Index player = left[0].empty() || (!left[1].empty() && left[1].back() > left[0].back());
    const Index fork = left[player].size() - 1;
    left[player] = left[player].first(fork);
    const Out worths = game.treeplex(player).actions(fork).of(game.part(player).of(Out(z)));
    double& best = player == row_player ? *std::ranges::max_element(worths)
                                        : *std::ranges::min_element(worths);
    PerPlayer<Index> before{};
    before[player] = game.treeplex(player).parent(fork);
    before[opponent_of(player)] = tree.seen(player)[fork];
    worth_of(before[0], before[1]) += best;
    fill(worths, 0);
    best = 1;
  }
  for (const Index player : {row_player, column_player}) {
    const Out plan = game.part(player).of(Out(z));
    game.treeplex(player).to_plan(plan, plan);
  }
  return z;
}

}  // namespace poise
