#include "poise/core/state_file.hpp"
#include "poise/games/solve_game.hpp"
#include "solve/resume.hpp"

namespace poise::test {
namespace {

TEST(GameCheckpoint, DenseAndSparseGamesResumeToTheSameBits) {
  Random random(1);
  for (const Matrix& payoffs :
       {random.matrix(7, 9), random.matrix(260, 300), random.matrix(300, 200, 0.03).to_sparse(),
        Matrix{{1, 2}, {0, 1}}}) {
    const auto run = [&](const StopRule& stop) -> Result {
      return solve_game(payoffs, {.stop = stop});
    };
    EXPECT_TRUE(resumes_exactly(run)) << payoffs.rows();
  }
}

// Pivots make no calls, so a limit on calls seldom falls among them.
TEST(GameCheckpoint, ARunKilledAtAnyStepResumes) {
  const MatrixGame game({Random(2).matrix(150, 170)});
  const Result whole = solve(game, *make_game_method(game));
  const std::unique_ptr<Method> unbroken = make_game_method(game);
  std::unique_ptr<Method> reloaded = make_game_method(game);
  for (Index calls = 0; calls < whole.calls;) {
    State state;
    Fields saving = Fields::saving_to(state);
    reloaded->visit(saving);
    reloaded = make_game_method(game);
    Fields loading = Fields::loading_from(state);
    reloaded->visit(loading);
    reloaded->step(1e-9);
    calls += unbroken->step(1e-9).calls;
    ASSERT_EQ(reloaded->candidates().front().x, unbroken->candidates().front().x) << calls;
  }
  EXPECT_EQ(reloaded->candidates().front().kind, PointKind::vertex);
}

TEST(GameCheckpoint, NumbersThatNoRunReachesAreRefused) {
  const ScratchFile file;
  const Matrix payoffs = Random(3).matrix(30, 30);
  solve_game(payoffs, {.stop = {.max_calls = 2, .checkpoint = file.path}});
  State state = load_state(file.path).value();
  fill(state.fields.at("method.iterations.0.current.loss"), NAN);
  save_state(state, file.path);
  EXPECT_TRUE(
      refuses([&] { solve_game(payoffs, {.stop = {.checkpoint = file.path}}); }, "damaged"));
}

TEST(GameCheckpoint, OneChangedPayoffMakesAnotherProblem) {
  const ScratchFile file;
  const GameOptions options{.stop = {.checkpoint = file.path}};
  solve_game(Matrix{{1, -1}, {-1, 1}, {-5, -5}}, options);
  const Matrix other{{1, -1}, {-1, 1}, {-5, -6}};
  EXPECT_TRUE(refuses([&] { solve_game(other, options); }, "another problem"));
}

}  // namespace
}  // namespace poise::test
