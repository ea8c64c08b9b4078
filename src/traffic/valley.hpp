#pragma once

#include "traffic/trades.hpp"

namespace poise {

/// A few trades together may move flow on links that have almost no slope, while their changes to
/// steep links cancel. Iterations only creep along such a valley, but that gives those trades away.
/// This solves exactly for the `amounts` of the trades that have `crept` furthest, with the others
/// held. Returns its work, as so many links visited.
Index follow_valley(const Trades& trades, In crept, Out amounts);

}  // namespace poise
