#pragma once

#include <array>

#include "poise/core/types.hpp"

namespace poise {

/// The players index pairs of things, such as `PerPlayer<Vector>`. The row player wants high
/// payoffs. Files and messages count from 1, and so call that player "player 1".
inline constexpr Index row_player = 0;
inline constexpr Index column_player = 1;
inline Index opponent_of(Index player) { return 1 - player; }
template <class T>
using PerPlayer = std::array<T, 2>;

}  // namespace poise
