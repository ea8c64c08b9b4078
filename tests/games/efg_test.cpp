#include "poise/games/efg.hpp"

#include "poise/games/solve_tree.hpp"
#include "support.hpp"

namespace poise::test {
namespace {

GameTree parse(std::string_view body) {
  return parse_efg("EFG 2 R \"title\" { \"A\" \"B\" }\n" + std::string(body), "t.efg");
}

testing::AssertionResult refused(std::string_view body, const std::string& words) {
  return refuses([&] { parse(body); }, words);
}

// Matching pennies, in which 1 is paid on the way and heads are worth double: the value is 1.2.
constexpr std::string_view pennies = R"("a comment"
p "" 1 7 "hide" { "H" "T" } 9 "fee" { 1, 0 }
p "" 2 7 { "h" "t" } 0
t "" 1 "" { 2, -2, }
t "" 2 "" {-1 1}
p "" 2 7 0
t "" 2
t "" 3 "" { 2/2 -1e0 })";

TEST(Efg, AddsOutcomesAlongPathsAndAcceptsOmittedDescriptions) {
  const GameTree tree = parse(pennies);
  const TreeResult result = solve_game(tree);
  EXPECT_NEAR(result.value, 1.2, 1e-9);
  EXPECT_EQ(tree.information_set(row_player, 0).name, "hide");
  EXPECT_EQ(tree.information_set(column_player, 0).name, "7");
  EXPECT_TRUE(near(tree.mix(row_player, 0, result.row), {0.4, 0.6}, 1e-8));
}

TEST(Efg, EveryTruncationIsRefused) {
  for (Index size = 0; size < pennies.size(); ++size) {
    ASSERT_TRUE(refused(pennies.substr(0, size), "t.efg:")) << size;
  }
}

TEST(Efg, MakesRepeatedNamesUnique) {
  const GameTree tree = parse(R"(p "" 1 4 "s" { "a" "a" "" } 0 t "" 0 t "" 0
                                 p "" 1 2 "s" { "b" } 0 p "" 1 3 "s #2" { "b" } 0 t "" 0)");
  EXPECT_EQ(tree.information_set(row_player, 0).name, "s #4");
  EXPECT_EQ(tree.information_set(row_player, 1).name, "s #2 #2");
  EXPECT_EQ(tree.information_set(row_player, 2).name, "s #2");
  const auto actions = tree.information_set(row_player, 0).actions;
  EXPECT_EQ(std::vector(actions.begin(), actions.end()),
            (std::vector<std::string>{"a #1", "a #2", "3"}));
}

TEST(Efg, OutcomesThatCancelAreConstantSum) {
  const GameTree tree = parse(R"(p "" 1 1 "" { "a" "b" } 0 t "" 0
    p "" 2 1 "" { "a" } 1 "" { 0.1 -0.3 } p "" 2 2 "" { "a" } 2 "" { 0.2 0 } t "" 3 "" { -0.3 0.3 })");
  EXPECT_EQ(solve_game(tree).value, 0);
}

TEST(Efg, RescalesRoundedProbabilitiesAndSaysSo) {
  const GameTree tree = parse(R"(c "" 1 "" { "" .333333 "" .333333 "" .333333 } 0
                                 t "" 1 "" { 3 -3 } t "" 0 t "" 0)");
  EXPECT_NEAR(solve_game(tree).value, 1, 1e-14);
  EXPECT_EQ(tree.notes().size(), 1);
}

TEST(Efg, NamesTheLineAndTheCause) {
  const std::string choice = "p \"\" 1 1 \"\" { \"a\" \"b\" } 0\n";
  const std::string leaf = "t \"\" 0\n";
  const std::string fork = "c \"\" 1 \"\" { \"\" 1/2 \"\" 1/2 } 0\n";
  EXPECT_TRUE(refused(choice + leaf, "t.efg:3: the file ends, but the tree is unfinished"));
  EXPECT_TRUE(refused(leaf + leaf, "t.efg:3: there is a node after the tree is complete"));
  EXPECT_TRUE(refused(choice + choice + leaf + leaf + leaf, "t.efg:3: the game has imperfect"));
  EXPECT_TRUE(refused(choice + choice + leaf + leaf + R"(t "" 1 "" { 1 1 })",
                      "t.efg:6: the game is not constant-sum"));
  EXPECT_TRUE(refused(R"(c "" 1 "" { "" .5 "" .4 } 0)", "t.efg:2: the chance probabilities sum"));
  EXPECT_TRUE(refused(R"(c "" 1 "" { "" 1.5 "" -.5 } 0)", "probability is -0.5"));
  EXPECT_TRUE(refused(fork + R"(c "" 1 "" { "" .6 "" .4 } 0)", "t.efg:3: chance's information"));
  EXPECT_TRUE(refused(fork + choice + leaf + leaf + R"(p "" 1 1 "" { "b" "a" } 0)", "order"));
  EXPECT_TRUE(refused(fork + choice + leaf + leaf + R"(p "" 1 1 "" { "a" } 0)", "1 actions"));
  EXPECT_TRUE(refused(R"(p "" 3 1 "" { "a" } 0)", "player 3"));
  EXPECT_TRUE(refused(R"(p "" 0 1 "" { "a" } 0)", "player 0"));
  EXPECT_TRUE(refused(R"(p "" 1 1 "" { } 0)", "0 actions"));
  EXPECT_TRUE(refused(R"(p "" 1 1 0)", "has no actions"));
  EXPECT_TRUE(refused(R"(t "" 5)", "outcome 5 has no payoffs"));
  EXPECT_TRUE(refused("x", "found 'x'; expected a node"));
}

}  // namespace
}  // namespace poise::test
