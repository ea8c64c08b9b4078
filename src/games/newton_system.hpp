// The linear system of `InteriorPoint`: its unknowns, and the order in which to eliminate them.
#pragma once

#include "games/ldl_pattern.hpp"
#include "poise/games/sequence_form.hpp"

namespace poise {

/// With the column player's equations negated, the system is symmetric.
inline double sign_of(Index player) { return player == row_player ? 1 : -1; }

/// The unknowns are the two plans, where `SequenceForm::part` has them, and then the values of the
/// row player's forks and of the column player's.
inline Range values_part(const SequenceForm& game, Index player) {
  const Index before = player == row_player ? 0 : game.treeplex(row_player).forks();
  return {game.set()->dim() + before, game.treeplex(player).forks()};
}

/// The system off its diagonal, yet to be analysed. It is eliminated from the deepest forks up.
/// Where moves are public, as in poker, that fills in only blocks that belong to one public
/// history, so the cost is linear in the tree.
LdlPattern newton_pattern(const SequenceForm& game);

}  // namespace poise
