#include "poise/games/game_tree.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/check.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

// Stored by the opponent's sequences, so that a product skips those that are not played, which near
// an equilibrium are most.
Matrix loss_matrix(std::span<const GameTree::Leaf> leaves, Index player, Shape shape,
                   double origin) {
  const Index opponent = opponent_of(player);
  std::vector<std::uint32_t> ends(shape.columns + 1);
  for (const GameTree::Leaf& leaf : leaves) ++ends[leaf.sequences[opponent] + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::pair<std::int32_t, double>> entries(leaves.size());
  for (const auto& [sequences, chance, payoff] : leaves) {
    const double loss = player == row_player ? origin - payoff : payoff - origin;
    entries[ends[sequences[opponent]]++] = {sequences[player], chance * loss};
  }

  SparseStorage storage;
  auto& [starts, indices, values] = storage;
  starts.resize(shape.columns + 1);
  indices.reserve(entries.size());
  values.reserve(entries.size());
  auto entry = entries.begin();
  for (Index j = 0; j < shape.columns; ++j) {
    if (j % 4096 == 0) heed_interrupt();
    const auto end = entries.begin() + ends[j];
    std::sort(entry, end);
    while (entry != end) {
      const std::int32_t i = entry->first;
      double total = 0;
      for (; entry != end && entry->first == i; ++entry) total += entry->second;
      if (total == 0) continue;
      indices.push_back(i);
      values.push_back(total);
    }
    starts[j + 1] = static_cast<std::int64_t>(values.size());
  }
  return Matrix::compressed(shape, std::move(storage), Order::column_major);
}

// A leaf's term is added to the others of its sequence, and then to those of each sequence above.
// Each fork on the way also normalises a behaviour and multiplies by it.
Index longest_chain(const Treeplex& treeplex, std::span<const GameTree::Leaf> leaves,
                    Index player) {
  std::vector<std::uint32_t> roundings(treeplex.dim());
  for (Index fork = 0; fork < treeplex.forks(); ++fork) ++roundings[treeplex.parent(fork)];
  for (Index fork = 0; fork < treeplex.forks(); ++fork) {
    const Range actions = treeplex.actions(fork);
    for (std::uint32_t& count : actions.of(std::span(roundings))) {
      count += roundings[treeplex.parent(fork)] + static_cast<std::uint32_t>(actions.size) + 2;
    }
  }
  for (const GameTree::Leaf& leaf : leaves) ++roundings[leaf.sequences[player]];
  return std::ranges::max(roundings);
}

}  // namespace

GameTree::Data GameTree::measured(Data data, Index chance_depth, double typical) {
  data.roundings = 5 * chance_depth + 8;
  const auto [least, most] = std::ranges::minmax(data.leaves, {}, &Leaf::payoff);
  data.range = {least.payoff, most.payoff};
  // A payoff is an offset if others crowd round it. Without one, zeros stay zeros.
  const auto crowds = [&](const Leaf& leaf) {
    return leaf.payoff != typical && 1024 * std::abs(leaf.payoff - typical) < std::abs(typical);
  };
  if (least.payoff == most.payoff || std::ranges::any_of(data.leaves, crowds))
    data.origin = typical;
  for (const Index player : {row_player, column_player}) {
    heed_interrupt();
    data.roundings += longest_chain(*data.sides[player].treeplex, data.leaves, player);
  }
  return data;
}

GameTree::GameTree(Data data) {
  for (const Index player : {row_player, column_player}) {
    heed_interrupt();
    const Shape shape{data.sides[player].treeplex->dim(),
                      data.sides[opponent_of(player)].treeplex->dim()};
    data.sides[player].losses = loss_matrix(data.leaves, player, shape, data.origin);
  }
  data_ = std::make_shared<const Data>(std::move(data));
}

InformationSet GameTree::information_set(Index player, Index k) const {
  const Named& set = side(player).sets.at(k);
  return {set.name, data_->action_lists[set.actions]};
}

In GameTree::mix(Index player, Index k, In behaviour) const {
  const Named& set = side(player).sets.at(k);
  if (behaviour.size() != treeplex(player)->dim()) {
    refuse("the behaviour has ", behaviour.size(), " entries; this player's have ",
           treeplex(player)->dim());
  }
  return behaviour.subspan(set.start, data_->action_lists[set.actions].size());
}

}  // namespace poise
