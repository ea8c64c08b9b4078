#include "poise/games/solve_game.hpp"

#include "games/solve_zero_sum.hpp"
#include "poise/learners/make_learner.hpp"
#include "poise/solve/play.hpp"

namespace poise {
namespace {

GameResult solve_by(Learner* learner, const Payoffs& payoffs, const GameOptions& options) {
  const SetUp set_up;
  const MatrixGame game(payoffs, options.threads);
  std::unique_ptr<Learner> named;
  if (learner == nullptr && options.method != "auto") {
    named = make_learner(options.method, game.set(), options.learner);
    learner = named.get();
  }
  const std::unique_ptr<Method> method =
      learner != nullptr ? std::make_unique<Play>(game, *learner) : make_game_method(game);
  return {solve_zero_sum(game, *method, options, learner != nullptr, set_up), payoffs.row_labels,
          payoffs.column_labels};
}

}  // namespace

GameResult solve_game(const Payoffs& payoffs, const GameOptions& options) {
  return solve_by(nullptr, payoffs, options);
}

GameResult solve_game(const Matrix& payoffs, const GameOptions& options) {
  return solve_by(nullptr, {payoffs}, options);
}

GameResult solve_game(const Payoffs& payoffs, Learner& learner, const GameOptions& options) {
  return solve_by(&learner, payoffs, options);
}

}  // namespace poise
