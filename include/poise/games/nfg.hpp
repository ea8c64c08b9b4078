#pragma once

#include <filesystem>
#include <string_view>

#include "poise/games/matrix_game.hpp"

namespace poise {

/// Reads a strategic-form game in Gambit's .nfg format, with either kind of body. The result is
/// player 1's own payoffs, with player 1 choosing the row.
///
/// Throws `ParseError` for a damaged file, other than two players, or payoffs whose sum is not
/// constant. Differences in the sum that rounding explains are accepted, and become `error`. `name`
/// is for messages.
Payoffs parse_nfg(std::string_view text, std::string_view name);
Payoffs read_nfg(const std::filesystem::path& path);

}  // namespace poise
