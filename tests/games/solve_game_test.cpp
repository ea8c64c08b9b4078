#include "poise/games/solve_game.hpp"

#include "games/finish.hpp"
#include "games/primal_dual.hpp"
#include "games/pure.hpp"
#include "poise/games/built_in.hpp"
#include "poise/learners/make_learner.hpp"
#include "poise/learners/mirror_learners.hpp"
#include "poise/solve/play.hpp"
#include "support.hpp"

namespace poise::test {
namespace {

TEST(SolveGame, MatchesTheClosedFormOfATwoByTwoGame) {
  const GameResult result = solve_game(Matrix{{3, -1}, {-2, 1}});
  EXPECT_TRUE(result.converged());
  EXPECT_LE(result.lower, 1. / 7);
  EXPECT_GE(result.upper, 1. / 7);
  EXPECT_TRUE(near(result.row, {3. / 7, 4. / 7}, 1e-9));
  EXPECT_TRUE(near(result.column, {2. / 7, 5. / 7}, 1e-9));
}

TEST(SolveGame, ADiagonalGameIsWorthTheHarmonicMeanOverItsSize) {
  std::vector<Entry> diagonal;
  double inverse_sum = 0;
  for (Index i = 0; i < 300; ++i) {
    diagonal.push_back({i, i, static_cast<double>(1 + i * i)});
    inverse_sum += 1 / diagonal.back().value;
  }
  const GameResult result = solve_game(Matrix::sparse({300, 300}, diagonal));
  EXPECT_TRUE(result.converged());
  EXPECT_NEAR(result.value, 1 / inverse_sum, 1e-9);
}

TEST(SolveGame, SolvesSmallGamesFullOfTies) {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const Shape shape{1 + random.below(9), 1 + random.below(9)};
    Vector values(shape.rows * shape.columns);
    for (double& value : values) value = std::round(random.number(0.7 + trial % 3));
    const Matrix dense = Matrix::dense(shape, values);
    const GameResult result =
        solve_game(trial % 2 == 0 ? dense : dense.to_sparse(), {.stop = {.max_calls = 2000}});
    ASSERT_TRUE(result.converged()) << trial << ": " << result.summary();
    ASSERT_LE(result.gap, 1e-8);
  }
}

TEST(SolveGame, GivesTheSameBitsOnAnyNumberOfThreads) {
  Random random(2);
  for (const Matrix& payoffs : {random.matrix(700, 800), random.matrix(900, 700).transposed(),
                                random.matrix(1000, 900, 0.04).to_sparse()}) {
    const GameResult serial = solve_game(payoffs, {.threads = 1});
    const GameResult parallel = solve_game(payoffs, {.threads = 2});
    EXPECT_TRUE(serial.converged());
    EXPECT_EQ(serial.x, parallel.x);
    EXPECT_EQ(serial.calls, parallel.calls);
  }
}

TEST(SolveGame, AToleranceBelowRoundingStalls) {
  const GameResult result = solve_game(Random(3).matrix(40, 40), {.stop = {.atol = 1e-30}});
  EXPECT_EQ(result.status, Status::stalled);
  EXPECT_LT(result.gap, 1e-12);
}

TEST(SolveGame, AverageRegretEqualsTheGapOfTheAverage) {
  const MatrixGame game({Random(4).matrix(6, 9)});
  for (const char* name : {"mirror-descent", "optimistic", "mirror-prox"}) {
    const auto learner = make_learner(name, game.set(), {.mirror = std::make_shared<Entropy>()});
    Play play(game, *learner);
    const Result result = solve(game, play, {.stop = {.max_calls = 500}});
    const double gap = game.certify(play.candidates().front().x).value;
    EXPECT_GE(result.regret_bound.value(), gap);
    EXPECT_NEAR(result.regret_bound.value(), gap, 1e-10);
    EXPECT_LT(gap, 0.1);
  }
}

TEST(SolveGame, LearnersConvergeOnAPureEquilibrium) {
  for (const char* name : {"mirror-descent", "optimistic", "mirror-prox"}) {
    const GameResult result = solve_game(
        Matrix{{0, 2}, {-1, 3}}, {.method = name, .learner = {std::make_shared<Entropy>()}});
    EXPECT_TRUE(result.converged()) << name;
    EXPECT_NEAR(result.value, 0, 1e-3);
  }
}

// Past the point where float32 alone stalls, as a sparse game too large for the finish needs.
TEST(PrimalDual, ReachesFloat64AccuracyAlone) {
  const MatrixGame game({Random(5).matrix(30, 40)});
  PrimalDual method(game);
  while (method.gap_estimate() > 1e-12 && method.count() < 100'000) method.iterate();
  EXPECT_LT(game.certify(method.point()).value, 1e-11);
}

TEST(Finish, GrowsItsSubgameFromAnyPureStart) {
  const MatrixGame game({Random(6).matrix(150, 200)});
  Vector start(350);
  start[7] = start[150 + 9] = 1;
  Finish finish(game, start, SIZE_MAX);
  while (!finish.done()) finish.step();
  EXPECT_LT(game.certify(finish.best()).value, 1e-13);

  Finish cramped(game, start, 1600);
  while (!cramped.done()) cramped.step();
  EXPECT_LE(cramped.shape().rows * cramped.shape().columns, 1600);
}

TEST(PureEquilibrium, IsFoundExactlyWhenTheSecurityLevelsMeet) {
  Random random(7);
  for (int trial = 0; trial < 3000; ++trial) {
    const Shape shape{1 + random.below(4), 1 + random.below(4)};
    Vector values(shape.rows * shape.columns);
    for (double& value : values) value = std::round(random.number(0.6 + trial % 3));
    const Matrix a =
        Matrix::dense(shape, values, trial % 4 < 2 ? Order::row_major : Order::column_major);
    Vector floors(shape.rows, infinity);
    Vector ceilings(shape.columns, -infinity);
    for (Index k = 0; k < values.size(); ++k) {
      const Index i = k / shape.columns;
      const Index j = k % shape.columns;
      floors[i] = std::min(floors[i], a(i, j));
      ceilings[j] = std::max(ceilings[j], a(i, j));
    }
    const MatrixGame game({trial % 2 == 0 ? a : a.to_sparse()});
    const std::optional<Vector> pure = pure_equilibrium(game);
    ASSERT_EQ(pure.has_value(), survey(floors).most == survey(ceilings).least) << trial;
    ASSERT_LT(pure ? game.certify(*pure).value : 0, 1e-14);
  }
}

TEST(Blotto, ListsEverySplitOnce) {
  const Payoffs game = blotto(2, 1, Vector{3, 1});
  EXPECT_EQ(game.row_labels, (std::vector<std::string>{"0+2", "1+1", "2+0"}));
  EXPECT_EQ(to_vector(game.matrix.values()), (Vector{1, -2, 3, 1, 2, 3}));
  EXPECT_EQ(built_in_game("blotto").value().matrix.rows(), 455);  // 15 choose 3
}

}  // namespace
}  // namespace poise::test
