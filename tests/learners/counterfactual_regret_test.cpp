#include "poise/learners/counterfactual_regret.hpp"

#include "geometry/examples.hpp"
#include "poise/learners/mirror_learners.hpp"
#include "poise/learners/per_factor.hpp"
#include "poise/learners/regret_matching.hpp"
#include "poise/solve/ledger.hpp"

namespace poise::test {
namespace {

std::shared_ptr<Learner> entropy_at_each(const SetPtr& simplices) {
  std::vector<std::shared_ptr<Learner>> learners;
  for (const Factor& factor : factors_of(simplices)) {
    learners.push_back(std::make_shared<MirrorDescent>(
        factor.set, MirrorOptions{.mirror = std::make_shared<Entropy>()}));
  }
  return std::make_shared<PerFactor>(learners);
}

class CounterfactualLaws : public testing::TestWithParam<const char*> {
 protected:
  [[nodiscard]] CounterfactualRegret make() const {
    const std::optional<RegretRule> rule = regret_rule(GetParam());
    const SetPtr behaviours = set_->behaviours();
    return {set_, rule ? std::make_shared<RegretMatching>(behaviours, *rule)
                       : entropy_at_each(behaviours)};
  }

  Random random_{1};
  TreeplexPtr set_ = random_treeplex(12, random_);
  CounterfactualRegret learner_ = make();
};
INSTANTIATE_TEST_SUITE_P(All, CounterfactualLaws,
                         testing::Values("cfr", "cfr+", "dcfr", "pcfr+", "pdcfr+", "entropy"));

TEST_P(CounterfactualLaws, PlaysFeasiblyAndItsAverageRegretVanishes) {
  Ledger ledger(set_);
  const Vector drift = random_.vector(set_->dim(), 0.5);
  for (int round = 0; round < 10'000; ++round) {
    const Vector x = to_vector(learner_.ask());
    ASSERT_LE(set_->violation(x), 1e-14);
    Vector g = random_.vector(set_->dim());
    add_scaled(g, round < 3000 ? 1 : -1, drift, g);
    ledger.record(x, g, learner_.tell(g));
  }
  EXPECT_LE(ledger.regret().value().average, 0.1);
}

TEST_P(CounterfactualLaws, ResumesBitForBitAndIsUnchangedByBadInput) {
  for (int round = 0; round < 7; ++round) learner_.tell(random_.vector(set_->dim()));
  CounterfactualRegret resumed = make();
  resumed.load(learner_.save());
  EXPECT_TRUE(refuses([&] { learner_.tell(Vector(1)); }, "entries"));
  EXPECT_TRUE(refuses([&] { learner_.tell(Vector(set_->dim(), infinity)); }, "finite"));
  for (int round = 0; round < 20; ++round) {
    ASSERT_TRUE(near(resumed.ask(), to_vector(learner_.ask()), 0));
    const Vector g = random_.vector(set_->dim());
    ASSERT_EQ(resumed.tell(g), learner_.tell(g));
  }
}

TEST_P(CounterfactualLaws, ARoundAllocatesNothing) {
  const Vector g = random_.vector(set_->dim());
  const Index before = allocations();
  for (int round = 0; round < 5; ++round) learner_.tell(g);
  EXPECT_EQ(allocations(), before);
}

TEST(RegretMatching, PlaysInProportionToPositiveRegrets) {
  RegretMatching plain(simplex(3, 2));
  RegretMatching plus(simplex(3, 2), regret_rule("cfr+").value());
  for (RegretMatching* learner : {&plain, &plus}) {
    learner->tell(Vector{0, 1, 5});
    EXPECT_TRUE(near(learner->ask(), {4. / 3, 2. / 3, 0}, 1e-15));
    learner->tell(Vector{3, 3, 0});
  }
  EXPECT_TRUE(near(plain.ask(), {4. / 3, 2. / 3, 0}, 1e-15));
  EXPECT_TRUE(near(plus.ask(), {2. / 3, 1. / 3, 1}, 1e-15));
}

TEST(RegretMatching, TreatsEachSimplexOfAProductAsIfAlone) {
  Random random(2);
  const RegretRule rule{.alpha = 1.5, .beta = 0, .predictive = true};
  for (Index size = 1; size < 10; ++size) {
    RegretMatching together(product(std::vector(11, simplex(size))), rule);
    std::vector<std::shared_ptr<Learner>> each(11);
    for (auto& learner : each) learner = std::make_shared<RegretMatching>(simplex(size), rule);
    PerFactor apart(each);
    for (int round = 0; round < 10; ++round) {
      const Vector g = random.vector(11 * size);
      together.tell(g);
      apart.tell(g);
    }
    EXPECT_TRUE(near(together.ask(), to_vector(apart.ask()), 1e-12));
  }
}

TEST(CounterfactualRegret, RefusesPartsThatDoNotFit) {
  const TreeplexPtr set = treeplex({{0, 2}, {1, 3}});
  const auto local = std::make_shared<RegretMatching>(treeplex({{0, 3}, {1, 2}})->behaviours());
  EXPECT_TRUE(refuses([&] { return CounterfactualRegret(set, local); }, "behaviours"));
  EXPECT_TRUE(refuses([&] { return RegretMatching(set); }, "CounterfactualRegret"));
  EXPECT_TRUE(refuses([&] { return PerFactor({local, local}); }, "repeated"));
}

}  // namespace
}  // namespace poise::test
