#include "poise/analysis/run.hpp"

#include "geometry/examples.hpp"
#include "poise/learners/make_learner.hpp"
#include "poise/learners/response_learners.hpp"
#include "poise/problems/quadratic.hpp"

namespace poise::test {
namespace {

// Its Hessian is no multiple of the identity, so best responses take an inner solve.
ProblemPtr coupled(const SetPtr& set) {
  return std::make_shared<Quadratic>(
      set, QuadraticTerms{Matrix{{2, 1}, {1, 3}}, Matrix{{0, 0.5}, {-0.5, 0}}, {-3, 1}});
}

class EveryLearner : public testing::TestWithParam<std::string_view> {
 protected:
  SetPtr set_ = box({-1, -1}, {1, 1});
  ProblemPtr problem_ = coupled(set_);
  std::unique_ptr<Learner> learner_ = make_learner(GetParam(), set_);
};
INSTANTIATE_TEST_SUITE_P(All, EveryLearner, testing::ValuesIn(learner_names()));

// With the first coordinate at its bound, the second solves 1 + 3 y - 1/2 + 1 = 0.
TEST_P(EveryLearner, NearsTheEquilibrium) {
  const poise::Run run = play(problem_, *learner_, {.rounds = 2000});
  EXPECT_TRUE(near(run.best().x, {1, -0.5}, 2e-3));
}

TEST_P(EveryLearner, ARoundOnANativeProblemAllocatesNothing) {
  const auto allocations_in = [&](Index rounds) {
    const auto learner = make_learner(GetParam(), set_);
    const Index before = allocations();
    play(problem_, *learner, {.rounds = rounds});
    return allocations() - before;
  };
  EXPECT_EQ(allocations_in(500), allocations_in(5));
}

TEST_P(EveryLearner, ResumesBitForBit) {
  play(problem_, *learner_, {.rounds = 5});
  const auto resumed = make_learner(GetParam(), set_);
  resumed->load(learner_->save());
  const PlayOptions options{.rounds = 9, .trace = Detail::full};
  EXPECT_EQ(play(problem_, *resumed, options).trace().decisions,
            play(problem_, *learner_, options).trace().decisions);
}

TEST(Play, GreedyContractsAtRateBetaOverAlpha) {
  const SetPtr line = box({-1}, {1});
  Greedy learner(line, Vector{1});
  poise::Run run =
      play(std::make_shared<Quadratic>(line, QuadraticTerms{Matrix{{1}}, Matrix{{-0.5}}}), learner,
           {.rounds = 50});
  EXPECT_EQ(learner.ask()[0], 0x1p-50);
  EXPECT_NEAR(run.dynamic_regret().value, 1. / 6, 1e-15);
  const Report report = run.report();
  const auto bound = std::find_if(report.bounds.begin(), report.bounds.end(),
                                  [](const Bound& one) { return one.name == "greedy"; });
  ASSERT_NE(bound, report.bounds.end());
  EXPECT_NEAR(bound->value, 0.5 * 1 / (1 - 0.5), 1e-9);
}

TEST(Play, ATimeLimitKeepsTheRoundsPlayed) {
  const SetPtr disc = ball(2);
  Mann learner(disc);
  const poise::Run run = play(coupled(disc), learner, {.rounds = 9, .max_seconds = 0});
  EXPECT_EQ(run.stopped(), Status::time_limit);
  EXPECT_EQ(run.rounds(), learner.rounds());
}

}  // namespace
}  // namespace poise::test
