#include "poise/learners/bandit.hpp"

#include <numbers>

#include "support.hpp"

namespace poise::test {
namespace {

constexpr int rounds = 4000;

// Arm 2 of 5 loses `size` with probability 0.2, and the others with 0.5. Returns the pulls of the
// others. Feedback waits until `batch` pulls have some, and then comes newest first.
int mistakes(Bandit& bandit, double size = 1, Index batch = 1, double offset = 0) {
  Random random(7);
  std::vector<std::pair<Pull, double>> waiting;
  int count = 0;
  for (int round = 0; round < rounds; ++round) {
    const Pull pull = bandit.ask();
    count += pull.arm != 2;
    waiting.emplace_back(pull, std::abs(random.number()) < (pull.arm == 2 ? 0.2 : 0.5) ? size : 0);
    if (waiting.size() < batch) continue;
    for (; !waiting.empty(); waiting.pop_back()) {
      bandit.tell(waiting.back().first, offset + waiting.back().second);
    }
  }
  return count;
}

class BanditLaws : public testing::TestWithParam<std::string> {
 protected:
  Bandit bandit_{5, {.method = GetParam()}};
};
INSTANTIATE_TEST_SUITE_P(All, BanditLaws, testing::Values("scale-free", "tsallis-inf", "exp3"));

TEST_P(BanditLaws, FindsTheBestArm) { EXPECT_LT(mistakes(bandit_), rounds / 5); }

TEST_P(BanditLaws, LearnsFromLateFeedbackOutOfOrder) {
  EXPECT_LT(mistakes(bandit_, 1, 50), rounds / 4);
}

TEST_P(BanditLaws, ResumesBitForBit) {
  mistakes(bandit_);
  Bandit resumed(5, bandit_.options());
  resumed.load(bandit_.save());
  EXPECT_EQ(mistakes(resumed), mistakes(bandit_));
  EXPECT_EQ(resumed.save().fields, bandit_.save().fields);
}

TEST(ScaleFreeBandit, PullsTheSameArmsInAnyUnit) {
  Bandit plain(5);
  const int expected = mistakes(plain);
  for (const double size : {1e-300, 1e-6, 1e6, 1e300}) {
    Bandit scaled(5);
    EXPECT_EQ(mistakes(scaled, size), expected);
  }
}

TEST(ScaleFreeBandit, LearnsAfterItsLossesGrow) {
  Bandit bandit(5);
  mistakes(bandit, 1e-200);
  EXPECT_LT(mistakes(bandit, 1e200), rounds / 5);
}

TEST(ScaleFreeBandit, IgnoresWhatEveryLossHasInCommon) {
  Bandit bandit(5);
  EXPECT_LT(mistakes(bandit, 1, 1, 1e6), rounds / 5);
}

// The steps of Putta and Agrawal's method, worked through for two rounds.
TEST(ScaleFreeBandit, WithAUnitIsThePublishedMethod) {
  Bandit bandit(2, {.unit = 1});
  bandit.tell({0, 0.5}, 1);
  EXPECT_NEAR(bandit.probabilities()[0], 0.6 * 0.237247674231159 + 0.2, 1e-14);
  bandit.tell({1, bandit.probabilities()[1]}, -2);
  constexpr double explored = 0.321727033849319;
  EXPECT_NEAR(bandit.probabilities()[0], (1 - explored) * 0.133948992063551 + explored / 2, 1e-14);
}

TEST(Bandit, GivenARangeIsTsallisInfAndKeepsToIt) {
  Bandit bandit(3, {.loss_range = Interval{-5, 5}});
  EXPECT_EQ(bandit.options().method, "tsallis-inf");
  const Pull pull = bandit.ask();
  const State before = bandit.save();
  EXPECT_TRUE(refuses([&] { bandit.tell(pull, 5.5); }, "outside the loss_range [-5, 5]"));
  EXPECT_TRUE(refuses([&] { bandit.tell({3, 0.5}, 0); }, "arm 3"));
  EXPECT_EQ(bandit.save().fields, before.fields);
}

TEST(Exp3, IsExponentialWeightsOnTheEstimates) {
  Bandit bandit(2, {.method = "exp3", .step = std::numbers::ln2});
  bandit.tell({0, 0.5}, 1);
  EXPECT_TRUE(near(bandit.probabilities(), {0.2, 0.8}, 1e-15));
}

}  // namespace
}  // namespace poise::test
