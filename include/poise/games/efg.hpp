#pragma once

#include <filesystem>
#include <string_view>

#include "poise/games/game_tree.hpp"

namespace poise {

/// Reads a game tree in Gambit's .efg format. Player 1 is the row player, and a leaf pays the total
/// of the outcomes on its path.
///
/// Throws `ParseError` for a damaged file, other than two players, probabilities that do not sum to
/// 1, payoffs whose sum is not constant, or imperfect recall. `name` is for messages.
GameTree parse_efg(std::string_view text, std::string_view name);
GameTree read_efg(const std::filesystem::path& path);

}  // namespace poise
