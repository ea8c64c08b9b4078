// Builds a small poker game and solves it, and then solves Leduc poker.
#include <iostream>

#include "poise/games/built_in_trees.hpp"
#include "poise/games/solve_tree.hpp"
#include "poise/games/tree_builder.hpp"

int main() {
  // Only the row player sees whether the card wins. Each has put in 1, and a bet is 1 more.
  poise::TreeBuilder builder;
  builder.chance(poise::Vector{0.5, 0.5});
  for (const double win : {1, -1}) {
    builder.move(poise::row_player, win > 0 ? "high card" : "low card", {"check", "bet"});
    builder.leaf(win);
    builder.move(poise::column_player, "facing a bet", {"fold", "call"});
    builder.leaf(1);
    builder.leaf(2 * win);
  }
  const poise::GameTree tree = std::move(builder).build();
  const poise::TreeResult result = poise::solve_game(tree);

  std::cout << "Value " << result.value << '\n';
  for (poise::Index k = 0; k < tree.information_set_count(poise::row_player); ++k) {
    const auto [name, actions] = tree.information_set(poise::row_player, k);
    const poise::In mix = tree.mix(poise::row_player, k, result.row);
    std::cout << "With the " << name << ", " << actions[1] << " with probability " << mix[1]
              << '\n';
  }

  const poise::TreeResult leduc = poise::solve_game(poise::leduc_poker());
  std::cout << "Leduc poker is worth " << leduc.value << ". " << leduc.summary() << '\n';
  return result.converged() && leduc.converged() ? 0 : 1;
}
