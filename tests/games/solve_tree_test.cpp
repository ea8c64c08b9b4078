#include "poise/games/solve_tree.hpp"

#include "poise/games/built_in_trees.hpp"
#include "poise/games/tree_builder.hpp"
#include "solve/resume.hpp"

namespace poise::test {
namespace {

constexpr double leduc_value = -0.085606424078;

// The column player moves without seeing the row.
GameTree as_tree(const Matrix& payoffs) {
  TreeBuilder tree;
  tree.move(row_player, "row", std::vector<std::string>(payoffs.rows()));
  for (Index i = 0; i < payoffs.rows(); ++i) {
    tree.move(column_player, "column", std::vector<std::string>(payoffs.columns()));
    for (Index j = 0; j < payoffs.columns(); ++j) tree.leaf(payoffs(i, j));
  }
  return std::move(tree).build();
}

TEST(SolveTree, FindsKuhnsEquilibrium) {
  const GameTree tree = kuhn_poker();
  const TreeResult result = solve_game(tree);
  EXPECT_TRUE(result.converged());
  EXPECT_LE(result.lower, -1. / 18);
  EXPECT_GE(result.upper, -1. / 18);
  // The second player's strategy is unique: these are the probabilities of betting or calling.
  const std::map<std::string_view, double> expected{{"J check", 1. / 3}, {"J bet", 0},
                                                    {"Q check", 0},      {"Q bet", 1. / 3},
                                                    {"K check", 1},      {"K bet", 1}};
  ASSERT_EQ(tree.information_set_count(column_player), expected.size());
  for (Index k = 0; k < expected.size(); ++k) {
    EXPECT_NEAR(tree.mix(column_player, k, result.column)[1],
                expected.at(tree.information_set(column_player, k).name), 1e-7);
  }
}

TEST(SolveTree, FindsLeducsPublishedValueInFewCalls) {
  const GameTree tree = leduc_poker();
  EXPECT_EQ(tree.nodes(), 9457);
  EXPECT_EQ(tree.information_set_count(row_player) + tree.information_set_count(column_player),
            936);
  const TreeResult result = solve_game(tree, {.stop = {.tol = 1e-11, .max_calls = 500}});
  EXPECT_TRUE(result.converged());
  EXPECT_NEAR(result.value, leduc_value, 1e-10);
}

TEST(SolveTree, EveryMethodClosesInOnTheValue) {
  for (const char* method :
       {"cfr", "cfr+", "dcfr", "pcfr+", "pdcfr+", "mirror-descent", "optimistic", "mirror-prox"}) {
    const TreeResult result = solve_game(kuhn_poker(), {.method = method, .stop = {.atol = 1e-2}});
    EXPECT_TRUE(result.converged()) << method;
    EXPECT_NEAR(result.value, -1. / 18, 5e-3) << method;
    EXPECT_LE(result.gap, result.regret_bound.value_or(infinity)) << method;
  }
}

TEST(SolveTree, RefusesALearnerThatNeedsWholeLosses) {
  EXPECT_TRUE(refuses([] { solve_game(kuhn_poker(), {.method = "greedy"}); }, "one of auto, cfr"));
}

TEST(SolveTree, AgreesWithTheMatrixSolver) {
  Random random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const Matrix payoffs = random.matrix(1 + random.below(70), 1 + random.below(70));
    const TreeResult result = solve_game(as_tree(payoffs), {.stop = {.max_calls = 5000}});
    EXPECT_TRUE(result.converged());
    EXPECT_NEAR(result.value, solve_game(payoffs).value, 1e-9);
  }
}

TEST(SolveTree, SuitsAnyUnitOffsetOrPenalty) {
  for (const auto& [unit, offset] : {std::pair(1e-140, 0.0), {1e140, 0}, {1, 1e12}, {1, 0}}) {
    const double penalty = offset - 1e9 * unit;
    const TreeResult result = solve_game(as_tree({{offset + 3 * unit, offset - unit},
                                                  {offset - 2 * unit, offset + unit},
                                                  {penalty, penalty}}));
    EXPECT_TRUE(result.converged()) << unit << " " << offset;
    EXPECT_TRUE(near(result.row, {1, 3. / 7, 4. / 7, 0}, 1e-8)) << unit << " " << offset;
  }
}

// Each player may stop for a loss, so the only equilibrium goes to the bottom. There it ends in a
// leaf, or in a game with a hidden move.
TEST(SolveTree, SolvesADeepChain) {
  for (const bool hidden : {false, true}) {
    TreeBuilder tree;
    for (Index depth = 0; depth < 20'000; ++depth) {
      tree.move(depth % 2, std::to_string(depth), {"stop", "go"});
      tree.leaf(depth % 2 == 0 ? 0 : 1);
    }
    if (hidden) {
      tree.move(row_player, "hide", {"a", "b"});
      for (const double first : {0.5, 0.0}) {
        tree.move(column_player, "guess", {"a", "b"});
        tree.leaf(first);
        tree.leaf(0.5 - first);
      }
    } else {
      tree.leaf(0.25);
    }
    const TreeResult result = solve_game(std::move(tree).build(), {.stop = {.max_calls = 500}});
    EXPECT_TRUE(result.converged());
    EXPECT_NEAR(result.value, 0.25, 1e-9);
    EXPECT_EQ(result.point == PointKind::vertex, !hidden);
  }
}

TEST(SolveTree, BoundsHoldAtALimit) {
  for (const Index calls : {0, 1, 20}) {
    const TreeResult result = solve_game(leduc_poker(), {.stop = {.max_calls = calls}});
    EXPECT_EQ(result.status, Status::call_limit);
    EXPECT_LT(result.lower, leduc_value);
    EXPECT_GT(result.upper, leduc_value);
  }
}

TEST(SolveTree, ResumesToTheSameBits) {
  const GameTree tree = leduc_poker(2);
  for (const char* method : {"auto", "pcfr+", "optimistic"}) {
    EXPECT_TRUE(resumes_exactly(
        [&](const StopRule& stop) -> Result {
          return solve_game(tree, {.method = method, .stop = stop});
        },
        {.tol = 1e-9, .max_calls = 200}, method[0] == 'a' ? 30 : 3))
        << method;
  }
}

TEST(TreeBuilder, RefusesBadNodesAndCarriesOn) {
  TreeBuilder tree;
  EXPECT_TRUE(refuses([&] { return std::move(tree).build(); }, "no nodes"));
  tree.chance(Vector{0.5, 0.5});  // NOLINT(bugprone-use-after-move)
  tree.move(row_player, "x", {"a"});
  EXPECT_TRUE(refuses([&] { tree.leaf(infinity); }, "a payoff is inf"));
  tree.leaf(1);
  EXPECT_TRUE(refuses([&] { tree.move(row_player, "x", {"b"}); }, "other actions"));
  EXPECT_TRUE(refuses([&] { tree.move(2, "x", {"a"}); }, "row_player"));
  EXPECT_TRUE(refuses([&] { tree.chance({}); }, "sum to 0"));
  tree.leaf(2);
  EXPECT_NEAR(solve_game(std::move(tree).build()).value, 1.5, 1e-15);
}

TEST(TreeBuilder, RefusesAnInformationSetWithNoNode) {
  TreeBuilder tree;
  tree.declare(row_player, "unused", 1, {"a", "b"});
  tree.leaf(0);
  EXPECT_TRUE(refuses([&] { return std::move(tree).build(); }, "has no node"));
}

}  // namespace
}  // namespace poise::test
