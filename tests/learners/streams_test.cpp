#include <numbers>

#include "geometry/examples.hpp"
#include "poise/learners/experts.hpp"
#include "poise/learners/mirror_variants.hpp"
#include "poise/learners/regret_inequality.hpp"
#include "poise/learners/tracker.hpp"

namespace poise::test {
namespace {

constexpr Index n = 6;

std::unique_ptr<Learner> make(const std::string& name) {
  const MirrorOptions options{.mirror = std::make_shared<Tsallis>(0.7)};
  if (name == "tracker") return std::make_unique<Tracker>(simplex(n));
  if (name == "lazy") return std::make_unique<LazyMirrorDescent>(simplex(n), options);
  if (name == "leader") return std::make_unique<FollowTheRegularizedLeader>(simplex(n));
  if (name == "two-step") return std::make_unique<TwoStepMirrorDescent>(simplex(n), options);
  if (name == "inequality") return std::make_unique<RegretInequality>(simplex(n), options);
  return std::make_unique<Experts>(n, ExpertOptions{.method = name});
}

class StreamLaws : public testing::TestWithParam<std::string> {
 protected:
  std::unique_ptr<Learner> learner_ = make(GetParam());
  std::unique_ptr<Learner> twin_ = make(GetParam());
  Random random_{1};
};
INSTANTIATE_TEST_SUITE_P(All, StreamLaws,
                         testing::Values("hedge", "adahedge", "fixed-share", "ml-poly",
                                         "multi-memory", "tracker", "lazy", "leader", "two-step",
                                         "inequality"));

TEST_P(StreamLaws, HasSquareRootRegretInAnyUnit) {
  constexpr int rounds = 3000;
  Vector regrets(n);
  for (int round = 0; round < rounds; ++round) {
    const Vector x = to_vector(learner_->ask());
    ASSERT_LE(learner_->set()->violation(x), 1e-13);
    ASSERT_TRUE(near(twin_->ask(), x, 1e-9));
    Vector loss = random_.vector(n);
    loss[round < rounds / 3 ? 0 : 1] -= 0.3;
    for (Index i = 0; i < n; ++i) regrets[i] += dot(x, loss) - loss[i];
    learner_->tell(loss);
    scale(0x1p-300, loss, loss);
    twin_->tell(loss);
  }
  EXPECT_LE(survey(regrets).most, 2 * std::sqrt(rounds * std::log(n)));
}

TEST_P(StreamLaws, ResumesBitForBit) {
  for (int round = 0; round < 20; ++round) learner_->tell(random_.vector(n));
  twin_->load(learner_->save());
  for (int round = 0; round < 100; ++round) {
    ASSERT_TRUE(near(twin_->ask(), to_vector(learner_->ask()), 0));
    const Vector loss = random_.vector(n);
    learner_->tell(loss);
    twin_->tell(loss);
  }
  EXPECT_EQ(twin_->save().fields, learner_->save().fields);
}

TEST_P(StreamLaws, IsUnchangedByBadInputAndByEqualLosses) {
  learner_->tell(Vector(n, 0));
  learner_->tell(Vector(n, 0.1));
  EXPECT_TRUE(near(learner_->ask(), Vector(n, 1. / n), 1e-15));
  const State before = learner_->save();
  EXPECT_TRUE(refuses([&] { learner_->tell(Vector(n + 1)); }, "entries"));
  EXPECT_TRUE(refuses([&] { learner_->tell(Vector(n, std::nan(""))); }, "finite"));
  EXPECT_EQ(learner_->save().fields, before.fields);
}

TEST_P(StreamLaws, ARoundAllocatesNothing) {
  const Vector loss = random_.vector(n);
  const Index before = allocations();
  for (int round = 0; round < 3; ++round) learner_->tell(loss);
  EXPECT_EQ(allocations(), before);
}

TEST(Hedge, WeighsTheAwakeByTheirRegretWhileAwake) {
  Experts hedge(3, {.method = "hedge", .step = std::numbers::ln2});
  const std::vector<std::uint8_t> awake{1, 1, 0};
  EXPECT_TRUE(near(hedge.ask(awake), {0.5, 0.5, 0}, 0));
  hedge.tell(Vector{0, 2, std::nan("")}, awake);
  EXPECT_TRUE(near(hedge.ask(), {4. / 7, 1. / 7, 2. / 7}, 1e-15));
  hedge.tell(Vector{0, 1e4, 1e4});
  EXPECT_TRUE(near(hedge.ask(std::vector<std::uint8_t>{0, 1, 1}), {0, 1. / 3, 2. / 3}, 1e-11));
  EXPECT_TRUE(refuses([&] { hedge.ask(std::vector<std::uint8_t>(3)); }, "no expert is awake"));
}

// The first gap is 1/2, so the next step is 2 ln 2.
TEST(AdaHedge, SetsItsStepByTheMixabilityGap) {
  Experts learner(2, {.method = "adahedge"});
  learner.tell(Vector{0, 1});
  EXPECT_TRUE(near(learner.ask(), {0.8, 0.2}, 1e-15));
}

TEST(FixedShare, SpreadsItsShareEvenly) {
  Experts learner(2, {.method = "fixed-share", .step = std::log(3), .share = 0.2});
  learner.tell(Vector{0, 1});
  EXPECT_TRUE(near(learner.ask(), {0.7, 0.3}, 1e-15));
}

TEST(MultiMemory, OutlastsALongCalm) {
  Experts learner(2);
  learner.tell(Vector{0, 1});
  for (int round = 0; round < 20'000; ++round) learner.tell(Vector{1, 1});
  for (int round = 0; round < 20; ++round) learner.tell(Vector{1, 0});
  EXPECT_GT(learner.ask()[1], 0.9);
}

TEST(Tracker, FollowsAPointThatJumps) {
  Tracker learner(ball(3));
  Random random(1);
  for (int stage = 0; stage < 10; ++stage) {
    const Vector goal = random.vector(3, 0.5);
    Vector gradient(3);
    for (int round = 0; round < 300; ++round) {
      add_scaled(learner.ask(), -1, goal, gradient);
      learner.tell(gradient);
    }
    EXPECT_TRUE(near(learner.ask(), goal, 0.02));
  }
  EXPECT_TRUE(refuses([] { return Tracker(box({0}, {infinity})); }, "bounded"));
}

}  // namespace
}  // namespace poise::test
