#pragma once

#include <chrono>

#include "poise/games/solve_game.hpp"

namespace poise {

/// `solve` for a game, with the set-up since this was made counted in the result's seconds.
class TimedSolve final {
 public:
  [[nodiscard]] Result solve(const Problem& game, Method& method, const GameOptions& options,
                             bool by_learner) const {
    StopRule stop = options.stop;
    if (by_learner && !stop.tol && !stop.atol) stop.tol = default_learner_tol;
    const std::chrono::duration<double> set_up = std::chrono::steady_clock::now() - start_;
    Result result = poise::solve(game, method, {stop, options.observer});
    result.seconds += set_up.count();
    for (TracePoint& point : result.trace) point.seconds += set_up.count();
    return result;
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace poise
