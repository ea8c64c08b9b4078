#include "games/newton_system.hpp"

#include <algorithm>
#include <numeric>

namespace poise {
namespace {

using Number = LdlPattern::Number;
using Couplings = std::vector<LdlPattern::Coupling>;

// The empty sequences never change, so they are coupled to nothing.
Couplings payoff_couplings(const SequenceForm& game) {
  const Matrix& losses = game.tree().losses(row_player);
  Couplings couplings;
  couplings.reserve(losses.values().size() + 2 * game.set()->dim());
  for (Index j = 1; j < losses.columns(); ++j) {
    const auto column = static_cast<Number>(game.part(column_player).start + j);
    for (Index p = 0; p < losses.line(j).size(); ++p) {
      const auto row = static_cast<Number>(losses.positions(j)[p]);
      if (row > 0) couplings.push_back({row, column, losses.line(j)[p]});
    }
  }
  return couplings;
}

// Unknowns with a higher stage go first. A sequence that meets far more of the opponent's than they
// meet in turn would join them all to each other, so it waits until they are gone.
std::vector<Number> sequence_stages(const SequenceForm& game, const Couplings& payoffs) {
  std::vector<Number> stages(game.set()->dim());
  for (const Index player : {row_player, column_player}) {
    const std::span<Number> own = game.part(player).of(std::span(stages));
    for (Index fork = 0; fork < game.treeplex(player).forks(); ++fork) {
      std::ranges::fill(game.treeplex(player).actions(fork).of(own),
                        4 * game.tree().depths(player)[fork] + 3);
    }
  }
  struct Neighbours {
    Number count = 0;
    Number last_stage = LdlPattern::none;
    double their_counts = 0;
  };
  std::vector<Neighbours> neighbours(stages.size());
  for (const auto& [i, j, value] : payoffs) {
    ++neighbours[i].count;
    ++neighbours[j].count;
  }
  for (const auto& [row, column, value] : payoffs) {
    for (const auto& [i, j] : {std::pair(row, column), {column, row}}) {
      neighbours[i].last_stage = std::min(neighbours[i].last_stage, stages[j]);
      neighbours[i].their_counts += neighbours[j].count;
    }
  }
  for (Index i = 0; i < stages.size(); ++i) {
    const auto [count, last_stage, their_counts] = neighbours[i];
    if (count > 32 && count > 4 * their_counts / count) {
      stages[i] = std::min(stages[i], last_stage - 2);
    }
  }
  return stages;
}

std::vector<Number> highest_first(std::vector<Number> stages) {
  std::vector<Number> above(std::ranges::max(stages) + 2);
  for (const Number stage : stages) ++above[stage];
  std::partial_sum(above.rbegin(), above.rend(), above.rbegin());
  for (Number& stage : stages) stage = above[stage + 1]++;
  return stages;
}

}  // namespace

LdlPattern newton_pattern(const SequenceForm& game) {
  Couplings couplings = payoff_couplings(game);
  std::vector<Number> stages = sequence_stages(game, couplings);
  for (const Index player : {row_player, column_player}) {
    const Treeplex& treeplex = game.treeplex(player);
    const auto first = static_cast<Number>(game.part(player).start);
    for (Index fork = 0; fork < treeplex.forks(); ++fork) {
      const auto value = static_cast<Number>(stages.size());
      const Range actions = treeplex.actions(fork);
      // A fork's value follows its actions, by when its pivot is no longer 0.
      Number stage = LdlPattern::none;
      for (auto j = static_cast<Number>(actions.start); j < actions.start + actions.size; ++j) {
        couplings.push_back({first + j, value, -sign_of(player)});
        stage = std::min(stage, stages[first + j] - 1);
      }
      stages.push_back(stage);
      const auto parent = static_cast<Number>(treeplex.parent(fork));
      if (parent > 0) couplings.push_back({first + parent, value, sign_of(player)});
    }
  }
  return {highest_first(std::move(stages)), std::move(couplings)};
}

}  // namespace poise
