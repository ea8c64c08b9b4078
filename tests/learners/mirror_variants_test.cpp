#include "poise/learners/mirror_variants.hpp"

#include <numbers>

#include "geometry/examples.hpp"
#include "poise/learners/regret_inequality.hpp"

namespace poise::test {
namespace {

const auto entropy = std::make_shared<Entropy>;
const auto tsallis = std::make_shared<Tsallis, double>;

// The first coordinate loses for 1000 rounds, and then the second for 2000.
template <class Kind>
double regret_of_a_switch(const MirrorOptions& options) {
  Kind learner(simplex(2), options);
  double paid = 0;
  for (int round = 0; round < 3000; ++round) {
    const Vector loss = round < 1000 ? Vector{1, 0} : Vector{0, 1};
    paid += dot(loss, learner.ask());
    learner.tell(loss);
  }
  return paid - 1000;
}

TEST(FallingSteps, GiveLinearRegretUnlessTheLeaderIsFollowed) {
  const MirrorOptions multiplied{.mirror = entropy(), .step = Step::inverse_sqrt()};
  const MirrorOptions projected{.step = Step::inverse_sqrt()};
  EXPECT_NEAR(regret_of_a_switch<MirrorDescent>(multiplied), 1001.2038047642, 1e-8);
  EXPECT_NEAR(regret_of_a_switch<LazyMirrorDescent>(multiplied), 1001.2038047642, 1e-8);
  EXPECT_NEAR(regret_of_a_switch<FollowTheRegularizedLeader>(multiplied), 4.0912912054, 1e-8);
  EXPECT_NEAR(regret_of_a_switch<MirrorDescent>(projected), -967.0344650006, 1e-8);
  EXPECT_NEAR(regret_of_a_switch<LazyMirrorDescent>(projected), 1000.5, 1e-8);
  EXPECT_NEAR(regret_of_a_switch<FollowTheRegularizedLeader>(projected), 1.1666647663, 1e-8);
}

TEST(FallingSteps, AreSafeByDefault) {
  for (const RegularizerPtr& mirror : std::vector<RegularizerPtr>{
           entropy(), tsallis(0.5), tsallis(0), std::make_shared<Euclidean>()}) {
    const double limit = std::sqrt(3000);
    EXPECT_LT(regret_of_a_switch<MirrorDescent>({.mirror = mirror}), limit);
    EXPECT_LT(regret_of_a_switch<LazyMirrorDescent>({.mirror = mirror}), limit);
    EXPECT_LT(regret_of_a_switch<FollowTheRegularizedLeader>({.mirror = mirror}), limit);
  }
}

TEST(LazyMirrorDescent, IsGreedyForAPotential) {
  const SetPtr set = product({simplex(3), simplex(4, 2)});
  const MirrorOptions options{.mirror = tsallis(0.3), .step = Step::inverse(2)};
  MirrorDescent greedy(set, options);
  LazyMirrorDescent lazy(set, options);
  Random random(1);
  for (int round = 0; round < 50; ++round) {
    const Vector loss = random.vector(set->dim(), 5);
    greedy.tell(loss);
    lazy.tell(loss);
  }
  EXPECT_TRUE(near(lazy.ask(), to_vector(greedy.ask()), 1e-13));
}

TEST(TwoStepMirrorDescent, ShowsItsIntermediatePointIfThereIsOne) {
  TwoStepMirrorDescent learner(simplex(2), {.mirror = tsallis(0), .step = 1});
  learner.tell(Vector{2, 0});
  EXPECT_TRUE(near(learner.intermediate().value(), {0.25, 0.5}, 1e-15));

  TwoStepMirrorDescent past_the_pole(simplex(2), {.mirror = tsallis(0), .step = 1});
  past_the_pole.tell(Vector{-2, 0});
  EXPECT_FALSE(past_the_pole.intermediate());
  constexpr double first = 1 / std::numbers::sqrt2;
  EXPECT_TRUE(near(past_the_pole.ask(), {first, 1 - first}, 1e-15));
}

TEST(RegretInequality, HoldsForEveryPotentialTrendAndComparator) {
  const std::vector<std::pair<Step, StepTrend>> schedules{
      {0.3, StepTrend::constant},
      {Step::inverse_sqrt(), StepTrend::non_increasing},
      {Step(), StepTrend::non_increasing},
      {Step::custom([](Index n) { return 0.002 * static_cast<double>(n); }),
       StepTrend::non_decreasing},
      {Step::custom([](Index n) { return n % 2 == 0 ? 0.1 : 0.2; }), StepTrend::mixed}};
  Random random(3);
  for (const SetPtr& set : {simplex(5), product({simplex(2, 3), simplex(4)})}) {
    for (const RegularizerPtr& mirror : std::vector<RegularizerPtr>{
             entropy(), tsallis(0.5), tsallis(0.8), tsallis(0), std::make_shared<Euclidean>()}) {
      for (const auto& [step, trend] : schedules) {
        RegretInequality learner(set, {.mirror = mirror, .step = step});
        for (int round = 0; round < 200; ++round) {
          Vector loss = random.vector(set->dim());
          for (double& entry : loss) entry = std::abs(entry);
          learner.tell(loss);
        }
        for (const Vector& u : {Vector(), set->center(), random_point(*set, random)}) {
          const RegretTerms terms = learner.against(u);
          EXPECT_EQ(terms.steps, trend);
          const double slack = terms.divergence + terms.stability - terms.regret;
          EXPECT_GE(slack, -1e-10);
          EXPECT_LE(slack, mirror->on(set)->lossless() ? 1e-10 : infinity);
          EXPECT_LE(terms.divergence, terms.divergence_bound + 1e-10);
          EXPECT_LE(terms.bound, terms.two_step_bound.value() + 1e-10);
        }
      }
    }
  }
}

TEST(RegretInequality, MeasuresHowFarFallingStepsStrayed) {
  RegretInequality learner(simplex(2), {.mirror = entropy(), .step = Step::inverse_sqrt()});
  double strayed = 0;
  for (int t = 1; t <= 3000; ++t) {
    learner.tell(t <= 1000 ? Vector{1, 0} : Vector{0, 1});
    strayed += t <= 1000 ? 1 / std::sqrt(t) : 0;
  }
  const RegretTerms terms = learner.against();
  EXPECT_NEAR(terms.farthest, strayed, 1e-10);
  EXPECT_NEAR(terms.divergence_bound, strayed * std::sqrt(3000), 1e-8);
  EXPECT_NEAR(terms.regret, 1001.2038047642, 1e-8);
}

TEST(RegretInequality, HasNoTwoStepFormPastAPole) {
  RegretInequality learner(simplex(2), {.mirror = tsallis(0.5), .step = 1});
  learner.tell(Vector{-2.8, 0});
  EXPECT_TRUE(learner.against().two_step_bound);
  learner.tell(Vector{-2.9, 0});
  EXPECT_FALSE(learner.against().two_step_bound);
}

}  // namespace
}  // namespace poise::test
