#include "poise/control/imitate.hpp"

#include "control/softmax_error.hpp"
#include "poise/control/fitted_q.hpp"
#include "support.hpp"

namespace poise::test {
namespace {

constexpr Index states = 6;
constexpr Index actions = 3;

// Each action has two outcomes, of which one in ten ends the episode.
std::vector<MdpOutcome> random_outcomes(Random& random) {
  std::vector<MdpOutcome> outcomes;
  for (Index pair = 0; pair < states * actions; ++pair) {
    for (const double chance : {0.3, 0.7}) {
      outcomes.push_back({pair / actions, pair % actions, random.below(states), chance,
                          random.number(), random.below(10) == 0});
    }
  }
  return outcomes;
}

// The same MDP, sampled.
class Walk final : public Simulator {
 public:
  Walk(std::vector<MdpOutcome> outcomes, Matrix features)
      : outcomes_(std::move(outcomes)), features_(std::move(features)) {}

  [[nodiscard]] ActionSpace actions() const override { return ActionSpace::discrete(3); }
  [[nodiscard]] Index feature_count() const override { return features_.columns(); }
  void features(Out out) override { copy(features_.line(state_), out); }
  void expert(Out action) override { action[0] = static_cast<double>(state_ % 3); }
  void reset(std::uint64_t seed) override {
    seed_ = seed;
    state_ = steps_ = 0;
  }
  EpisodeStep step(In action) override {
    const Index pair = 3 * state_ + static_cast<Index>(action[0]);
    const MdpOutcome& outcome = outcomes_[2 * pair + (uniform(seed_, steps_++) < 0.3 ? 0 : 1)];
    state_ = outcome.next;
    return {outcome.reward, outcome.terminated};
  }

 private:
  std::vector<MdpOutcome> outcomes_;
  Matrix features_;
  std::uint64_t seed_ = 0;
  Index state_ = 0;
  Index steps_ = 0;
};

struct Pair {
  explicit Pair(std::uint64_t seed)
      : random(seed),
        outcomes(random_outcomes(random)),
        features(random.matrix(states, 2)),
        mdp(states, actions, outcomes, {1, 0, 0, 0, 0, 0}, 20),
        walk(outcomes, features) {
    for (Index s = 0; s < states; ++s) expert[s * actions + s % 3] = 1;
  }

  Random random;
  std::vector<MdpOutcome> outcomes;
  Matrix features;
  TabularMDP mdp;
  Walk walk;
  Vector expert = Vector(states * actions);
};

bool covers(const Estimate& estimate, double truth) {
  return estimate.interval.value().lower <= truth && truth <= estimate.interval.value().upper;
}

TEST(Imitate, SampledIntervalsCoverTheExactRegretAndReturn) {
  Index regrets = 0;
  Index rewards = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Pair pair(seed);
    ImitationOptions options{
        .method = "greedy", .policy = PolicyKind::softmax, .rounds = 4, .ridge = 0.01};
    const ImitationResult sampled = imitate(rollouts_of(pair.walk), {10, 20, seed}, options);
    options.rounds = 0;
    const auto exactly = [&](const Vector& weights) {
      options.x0 = weights;
      return imitate(pair.mdp, pair.expert, pair.features, options);
    };
    double regret = 0;
    for (const ImitationRound& round : sampled.rounds) {
      regret += exactly(round.weights).gap.value().value;
    }
    regrets += covers(sampled.dynamic_regret, regret) ? 1 : 0;
    rewards += covers(sampled.reward.value(), exactly(sampled.x).reward.value().value) ? 1 : 0;
  }
  // A true 95% interval falls below 52 of 60 once in 300 times.
  EXPECT_GE(regrets, 52);
  EXPECT_GE(rewards, 52);
}

TEST(Imitate, ManySamplesApproachTheExactRunOfEachMethod) {
  for (const PolicyKind kind : {PolicyKind::softmax, PolicyKind::linear}) {
    for (const char* method : {"cloning", "dagger", "damped", "gradient", "mirror-descent"}) {
      Pair pair(4);
      const double mixing = std::string_view(method) == "dagger" ? 0.7 : 0;
      const ImitationOptions options{method, kind, 3, 0.05, mixing};
      const ImitationResult exact = imitate(pair.mdp, pair.expert, pair.features, options);
      const ImitationResult sampled = imitate(rollouts_of(pair.walk), {1000, 20}, options);
      EXPECT_TRUE(near(sampled.x, exact.x, 0.05)) << method;
    }
  }
}

TEST(SoftmaxError, HasTheGradientOfItsValueAndNewtonMakesItZero) {
  using enum SoftmaxError::Kind;
  for (const SoftmaxError::Kind kind : {cross_entropy, disadvantage}) {
    for (const Index count : {2, 5, 11}) {
      Random random(count);
      Vector targets(300 * count);
      for (Index i = 0; i < 300; ++i) {
        targets[i * count + random.below(count)] = kind == cross_entropy ? 1 : -1;
      }
      SoftmaxError loss(7, count, kind, {1e-3}, 300, {});
      loss.assign({random.matrix(300, 7, 0.6), 300}, targets);
      loss.restore(Vector(300, 1.0 / 300));
      Vector y = random.vector(7 * count, 3);
      Vector gradient(y.size());
      loss.gradient(y, gradient);
      const Vector direction = random.vector(y.size(), 1e-5);
      Vector ahead(y.size());
      Vector behind(y.size());
      add_scaled(y, 1, direction, ahead);
      add_scaled(y, -1, direction, behind);
      EXPECT_NEAR(loss.value(ahead) - loss.value(behind), 2 * dot(gradient, direction), 1e-13);

      const double before = loss.value(y);
      const double gain = loss.minimize(y);
      EXPECT_NEAR(gain, before - loss.value(y), 1e-12);
      loss.gradient(y, gradient);
      EXPECT_LT(norm(gradient), 1e-8);
    }
  }
}

TEST(FittedQ, TheAveragerConvergesOnAnyTableWithAnyFeaturesOfAtLeastZero) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Pair pair(seed);
    Vector features = pair.random.vector(states * 4);
    for (double& feature : features) feature = std::max(feature, 0.0);
    const FittedQResult result = fitted_q(pair.mdp, Matrix::dense({states, 4}, features),
                                          {.discount = seed % 2 == 0 ? 0.9 : 0.9999});
    EXPECT_TRUE(result.converged()) << seed << '\n' << result.report;
  }
}

}  // namespace
}  // namespace poise::test
