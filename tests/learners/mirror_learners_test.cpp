#include "poise/learners/mirror_learners.hpp"
#include "poise/learners/make_learner.hpp"

#include "geometry/examples.hpp"
#include "poise/solve/ledger.hpp"

namespace poise::test {
namespace {

class LearnerLaws : public testing::TestWithParam<std::tuple<const char*, Geometry>> {
 protected:
  static std::unique_ptr<Learner> make() {
    const auto& [name, geometry] = GetParam();
    return make_learner(name, geometry.set, {.mirror = geometry.mirror});
  }

  std::unique_ptr<Learner> learner_ = make();
  const Set& set_ = *learner_->set();
  Random random_{1};
};
INSTANTIATE_TEST_SUITE_P(All, LearnerLaws,
                         testing::Combine(testing::Values("mirror-descent", "optimistic",
                                                          "mirror-prox"),
                                          testing::ValuesIn(example_geometries())));

TEST_P(LearnerLaws, PlaysFeasiblyWithSquareRootRegret) {
  constexpr int rounds = 4000;
  Ledger ledger(learner_->set());
  const Vector drift = random_.vector(set_.dim(), 0.3);
  for (int round = 0; round < rounds; ++round) {
    const Vector x = to_vector(learner_->ask());
    ASSERT_LE(set_.violation(x), 1e-13);
    Vector g = random_.vector(set_.dim());
    add_scaled(g, round < rounds / 3 ? 1 : -1, drift, g);
    ledger.record(x, g, learner_->tell(g));
  }
  if (set_.diameter() < infinity) {
    EXPECT_LE(ledger.regret().value().total,
              3 * set_.diameter() * std::sqrt(rounds * static_cast<double>(set_.dim())) + 1e-9);
  }
}

TEST_P(LearnerLaws, DecisionsDoNotDependOnTheUnitOfLoss) {
  const std::unique_ptr<Learner> scaled = make();
  for (int round = 0; round < 50; ++round) {
    Vector g = random_.vector(set_.dim());
    learner_->tell(g);
    scale(0x1p-40, g, g);
    scaled->tell(g);
  }
  EXPECT_TRUE(near(scaled->ask(), to_vector(learner_->ask()), 0));
}

TEST_P(LearnerLaws, ResumesBitForBit) {
  for (int round = 0; round < 7; ++round) learner_->tell(random_.vector(set_.dim()));
  const std::unique_ptr<Learner> resumed = make();
  resumed->load(learner_->save());
  for (int round = 0; round < 20; ++round) {
    ASSERT_TRUE(near(resumed->ask(), to_vector(learner_->ask()), 0));
    const Vector g = random_.vector(set_.dim());
    ASSERT_EQ(resumed->tell(g), learner_->tell(g));
  }
}

TEST_P(LearnerLaws, IsUnchangedByBadInput) {
  learner_->tell(random_.vector(set_.dim()));
  const State before = learner_->save();
  EXPECT_TRUE(refuses([&] { learner_->tell(Vector(set_.dim() + 1)); }, "entries"));
  EXPECT_TRUE(refuses([&] { learner_->tell(Vector(set_.dim(), infinity)); }, "finite"));
  State damaged = make()->save();
  damaged.fields["stability"].clear();
  EXPECT_TRUE(refuses([&] { learner_->load(damaged); }, "stability"));
  EXPECT_TRUE(refuses([&] { learner_->load({.version = 99, .fields = {}}); }, "upgrade"));
  EXPECT_EQ(learner_->save().fields, before.fields);
}

TEST_P(LearnerLaws, ARoundAllocatesNothing) {
  const Vector g = random_.vector(set_.dim());
  const Index before = allocations();
  for (int round = 0; round < 5; ++round) learner_->tell(g);
  EXPECT_EQ(allocations(), before);
}

TEST(MirrorDescent, WithEntropyIsExponentialWeights) {
  MirrorDescent learner(simplex(2),
                        {.mirror = std::make_shared<Entropy>(), .step = std::numbers::ln2});
  learner.tell(Vector{1, 0});
  learner.tell(Vector{3, 1});
  EXPECT_TRUE(near(learner.ask(), {1. / 9, 8. / 9}, 1e-15));
}

TEST(MirrorDescent, RecoversAWeightThatUnderflowed) {
  MirrorDescent learner(simplex(2), {.mirror = std::make_shared<Entropy>(), .step = 1});
  learner.tell(Vector{5000, 0});
  EXPECT_EQ(learner.ask()[0], 0);
  learner.tell(Vector{0, 5000});
  EXPECT_TRUE(near(learner.ask(), {0.5, 0.5}, 1e-15));
}

// With entropy and steps of 1 / sqrt(n), plain mirror descent has regret 1001 on this stream.
TEST(MirrorDescent, TuningFreeEntropyFollowsASwitch) {
  MirrorDescent learner(simplex(2), {.mirror = std::make_shared<Entropy>()});
  Ledger ledger(learner.set());
  for (int round = 0; round < 3000; ++round) {
    const Vector g = round < 1000 ? Vector{1, 0} : Vector{0, 1};
    ledger.record(learner.ask(), g);
    learner.tell(g);
  }
  EXPECT_LT(ledger.regret().value().total, 10);
}

TEST(MirrorDescent, FollowsAScheduleOfSteps) {
  const auto doubling = Step::custom([](Index n) { return 2 * static_cast<double>(n); });
  for (const auto& [step, sum] : {std::pair(Step::inverse_sqrt(2), 2 + std::numbers::sqrt2),
                                  {Step::inverse(2), 3},
                                  {doubling, 6}}) {
    MirrorDescent learner(box({-9}, {9}), {.step = step});
    learner.tell(Vector{1});
    learner.tell(Vector{1});
    EXPECT_DOUBLE_EQ(learner.ask()[0], -sum);
  }
}

TEST(Optimistic, PlaysAsIfTheLastGradientComesAgain) {
  Optimistic learner(box({-9}, {9}), {.step = 0.5});
  learner.tell(Vector{2});
  EXPECT_EQ(learner.ask()[0], -2);
  learner.tell(Vector{-1});
  EXPECT_EQ(learner.ask()[0], 0);
}

TEST(MirrorProx, StepsFromItsPointWithTheSecondGradient) {
  MirrorProx learner(box({-9}, {9}), {.step = 0.5, .x0 = {1}});
  EXPECT_EQ(learner.tell(Vector{2}), 0);
  EXPECT_EQ(learner.ask()[0], 0);
  EXPECT_EQ(learner.tell(Vector{-1}), 1);
  EXPECT_EQ(learner.ask()[0], 1.5);
}

}  // namespace
}  // namespace poise::test
