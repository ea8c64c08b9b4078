#pragma once

#include <optional>

#include "poise/games/matrix_game.hpp"

namespace poise {

/// An equilibrium in which each player has one strategy, as a decision, if the game has one.
std::optional<Vector> pure_equilibrium(const MatrixGame& game);

}  // namespace poise
