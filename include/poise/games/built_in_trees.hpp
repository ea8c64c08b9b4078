#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "poise/games/game_tree.hpp"

namespace poise {

/// Three cards, an ante of 1 and one bet of 1. An information set's name is the player's card and
/// the actions so far, as in "Q check bet".
GameTree kuhn_poker();

/// Two suits of up to 13 ranks, an ante of 1, and two rounds of at most two bets, of 2 and then 4.
/// A public card comes between them, and a pair beats a higher card. Names are like "Kh bet call
/// Js".
GameTree leduc_poker(Index ranks = 3);

/// One die each, with up to 8 sides, of which the highest is wild. Bids rise by count and then by
/// face, until one is called a lie; the winner gets 1. A name is the player's die and the bids so
/// far, as in "5 1-3 2-1".
GameTree liars_dice(Index sides = 6);

/// The trees that need no file, and the one with a given name.
std::vector<std::string_view> built_in_trees();
std::optional<GameTree> built_in_tree(std::string_view name);

}  // namespace poise
