#pragma once

#include <numeric>

#include "poise/games/solve_game.hpp"
#include "solve/set_up.hpp"

namespace poise {

/// `solve` for a game, whose `set_up` ends here. `row` and `column` are the players' parts of `x`.
template <class Game>
ZeroSumResult solve_zero_sum(const Game& game, Method& method, const GameOptions& options,
                             bool by_learner, SetUp set_up) {
  StopRule stop = options.stop;
  if (by_learner && !stop.tol && !stop.atol) stop.tol = default_learner_tol;
  set_up.end();
  Result result = solve(game, method, {stop, options.observer});
  set_up.add_to(result);
  const In row = game.part(row_player).of(In(result.x));
  const In column = game.part(column_player).of(In(result.x));
  const auto [lower, upper] = result.certificate.optimum.value();
  const double gap = result.certificate.value;
  return {std::move(result),
          {row.begin(), row.end()},
          {column.begin(), column.end()},
          std::midpoint(lower, upper),
          lower,
          upper,
          gap};
}

}  // namespace poise
