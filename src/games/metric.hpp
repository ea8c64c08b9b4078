#pragma once

#include "games/rough_payoffs.hpp"

namespace poise {

/// A weight for each strategy of a decision, inverse to the variance of its payoffs, with a median
/// of 1 for each player. Steps scaled by these weights suit rows and columns of any size, and a
/// strategy that risks a huge penalty does not slow the others down.
Vector strategy_weights(const MatrixGame& game, const RoughPayoffs& payoffs);

}  // namespace poise
