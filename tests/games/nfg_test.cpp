#include "poise/games/nfg.hpp"

#include "support.hpp"

namespace poise::test {
namespace {

Payoffs parse(const std::string& rest) {
  return parse_nfg(R"(NFG 1 R "t" {"A" "B"})" + rest, "g.nfg");
}

testing::AssertionResult rejects(const std::string& rest, const std::string& words) {
  return refuses([&] { parse(rest); }, words);
}

TEST(Nfg, PlayerOnesStrategyChangesFastest) {
  const Matrix a = parse("{2 3} 1 9 2 8 3 7 4 6 5 5 6 4").matrix;
  EXPECT_EQ(a.rows(), 2);
  EXPECT_EQ(a(1, 0), 2);
  EXPECT_EQ(a(0, 2), 5);
}

TEST(Nfg, ReadsOutcomesLabelsAndEveryFormOfNumber) {
  const Payoffs game = parse(
      "\r\n{{\"say \\\"{hi}\\\"\" \"a\\b\"}{\"\" \"\"}}\"two\nlines\""
      "{{\"\" 1e+03,-1000.,}{\"unused\" 1 1}{\"\" -.5 +1/2}}3 0 1 3");
  EXPECT_EQ(game.row_labels, (std::vector<std::string>{"say \"{hi}\"", "a\\b"}));
  EXPECT_EQ(to_vector(game.matrix.values()), (Vector{-0.5, 0, 1000, -0.5}));
  EXPECT_EQ(game.error, 0);
}

TEST(Nfg, RoundedSumsAreAcceptedAndCharged) {
  EXPECT_NEAR(parse("{1 2} 0.333333 0.666666 0.9 0.1").error, 1e-6, 1e-15);
}

TEST(Nfg, NeitherAnOffsetNorAPenaltyHidesAGeneralSum) {
  EXPECT_TRUE(rejects("{1 2} 1000000001 1000000001\n1e9 1e9", "not constant-sum"));
  EXPECT_TRUE(rejects("{1 3} 0 0 -1e9 1e9\n1 1", "g.nfg:2: the game is not constant-sum"));
  EXPECT_TRUE(rejects("{1 2} 0 0 -1e9 1000000000.5e1", "not constant-sum"));
}

TEST(Nfg, RefusesDamageWithItsLine) {
  EXPECT_TRUE(rejects("{2 2}\n10 -10 20 -20\n", "g.nfg:2: the game is declared as 2 x 2"));
  EXPECT_TRUE(rejects("{1 1}\n1 -1\n2 -2", "g.nfg:3: the game is declared as 1 x 1"));
  EXPECT_TRUE(rejects("{4000000000 5000000000} 1 -1", "too few cells"));
  EXPECT_TRUE(rejects("{1 1}\n\n1/0 1", "g.nfg:3: found '1/0'"));
  EXPECT_TRUE(rejects("{1 1} nan nan", "found 'nan'"));
  EXPECT_TRUE(rejects("{1 1} {{\"\" 1 -1}} 2", "only 1 are listed"));
  EXPECT_TRUE(rejects("{0 1}", "no strategies"));
  EXPECT_TRUE(rejects("{1 1} \"open", "does not close"));
  EXPECT_TRUE(refuses([] { parse_nfg(R"(NFG 1 R "" {"" "" ""} {1 1 1})", "g"); }, "3 players"));
  EXPECT_TRUE(refuses([] { read_nfg("no/such.nfg"); }, "cannot open"));
}

TEST(Nfg, EveryTruncationIsRefused) {
  const std::string whole = R"({{"a" "b"} {"c"}} "" {{"" 1, -1} {"" 2, -2}} 1 2)";
  for (Index length = 0; length < whole.size(); ++length) {
    EXPECT_TRUE(rejects(whole.substr(0, length), "g.nfg:1:")) << length;
  }
}

}  // namespace
}  // namespace poise::test
