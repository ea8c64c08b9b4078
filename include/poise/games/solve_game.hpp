#pragma once

#include <memory>
#include <string>
#include <vector>

#include "poise/games/matrix_game.hpp"
#include "poise/learners/learner.hpp"
#include "poise/learners/mirror_step.hpp"
#include "poise/solve/solve.hpp"

namespace poise {

/// The default method for a game: a restarted first-order method in float32 finds which strategies
/// matter, and simplex pivots among those give an exact equilibrium. The game must outlive it.
std::unique_ptr<Method> make_game_method(const MatrixGame& game);

/// The most cells in the dense tableau of a sparse game (128 MiB). If more strategies than fit are
/// in use, the first-order method runs alone.
inline constexpr Index sparse_tableau_cells = Index{1} << 24U;

/// The default `tol` when a learner plays: its gap falls only as a power of the rounds.
inline constexpr double default_learner_tol = 1e-3;

struct GameOptions {
  /// "auto" for `make_game_method`, or a name that `make_learner` knows.
  std::string method = "auto";
  /// For a named learner.
  MirrorOptions learner = {};
  /// 0 means all processors. Results do not depend on it.
  int threads = 0;
  StopRule stop = {};
  Observer observer = {};
};

/// `x` is the row player's part followed by the column player's, and so is `regret->by_factor`.
struct ZeroSumResult : Result {
  Vector row;
  Vector column;
  /// `row` guarantees at least `lower`, and `column` concedes at most `upper`, so the game's value
  /// to the row player lies between them. `value` is their midpoint.
  double value = 0;
  double lower = 0;
  double upper = 0;
  /// What the two players together could gain by changing their play: the certificate's value.
  double gap = 0;
};

/// `row` and `column` are mixes.
struct GameResult : ZeroSumResult {
  std::vector<std::string> row_labels;
  std::vector<std::string> column_labels;
};

/// Finds an equilibrium of a two-player constant-sum game, in which the row player maximises.
GameResult solve_game(const Payoffs& payoffs, const GameOptions& options = {});
GameResult solve_game(const Matrix& payoffs, const GameOptions& options = {});

/// The same by the caller's learner, in place of `options.method`. Its set is the product of the
/// row player's simplex and the column player's.
GameResult solve_game(const Payoffs& payoffs, Learner& learner, const GameOptions& options = {});

}  // namespace poise
