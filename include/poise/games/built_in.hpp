#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "poise/games/matrix_game.hpp"

namespace poise {

/// Colonel Blotto: each player splits soldiers over fields, and the larger force wins a field's
/// value from the other. A strategy's label lists its soldiers, as in "3+0+5".
Payoffs blotto(Index row_soldiers, Index column_soldiers, In field_values);

/// The games that need no file, and the one with a given name.
std::vector<std::string_view> built_in_games();
std::optional<Payoffs> built_in_game(std::string_view name);

}  // namespace poise
