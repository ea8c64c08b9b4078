#pragma once

#include <chrono>
#include <numeric>

#include "poise/games/solve_game.hpp"

namespace poise {

/// `solve` for a game, with the set-up since this was made counted in the result's seconds. `row`
/// and `column` are the players' parts of `x`.
class TimedSolve final {
 public:
  template <class Game>
  [[nodiscard]] ZeroSumResult solve(const Game& game, Method& method, const GameOptions& options,
                                    bool by_learner) const {
    StopRule stop = options.stop;
    if (by_learner && !stop.tol && !stop.atol) stop.tol = default_learner_tol;
    const std::chrono::duration<double> set_up = std::chrono::steady_clock::now() - start_;
    Result result = poise::solve(game, method, {stop, options.observer});
    result.seconds += set_up.count();
    for (TracePoint& point : result.trace) point.seconds += set_up.count();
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

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace poise
