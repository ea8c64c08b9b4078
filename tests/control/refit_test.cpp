#include "poise/control/retrain.hpp"
#include "poise/geometry/box.hpp"
#include "support.hpp"

namespace poise::test {
namespace {

using Verdict = Stability::Verdict;

Map line(double offset, double slope) {
  return [=](In x, Out image) { image[0] = offset + slope * x[0]; };
}

SetPtr everywhere(Index n) {
  return std::make_shared<Box>(Vector(n, -infinity), Vector(n, infinity));
}

TEST(Retrain, FindsTheStablePointAndSaysWhatPlainRetrainingWouldDo) {
  for (const auto& [slope, verdict] : {std::pair(0.25, Verdict::converges),
                                       {0.999, Verdict::converges},
                                       {-1.0, Verdict::oscillates},
                                       {-300.0, Verdict::oscillates},
                                       {1.5, Verdict::leaves}}) {
    const RetrainResult result = retrain(line(1, slope), Vector{0});
    ASSERT_TRUE(result.converged()) << result.report;
    EXPECT_NEAR(result.x[0] * (1 - slope), 1, 1e-8);
    const Stability& found = result.stability.value();
    EXPECT_EQ(found.verdict, verdict) << slope;
    EXPECT_NEAR(found.deciding().real(), slope, 1e-4);
    if (slope < 0) {
      EXPECT_NEAR(found.damping_limit.value(), 2 / (1 - slope), 1e-2);
    }
  }
}

TEST(Retrain, SeesARotationThatDampingCures) {
  // Eigenvalues +-2i: damping converges below 2 / 5.
  const auto turn = [](In x, Out image) {
    image[0] = 1 - 2 * x[1];
    image[1] = 2 * x[0];
  };
  const RetrainResult result = retrain(turn, Vector{0, 0});
  EXPECT_TRUE(near(result.x, {0.2, 0.4}, 1e-8));
  const Stability& found = result.stability.value();
  EXPECT_NEAR(found.damping_limit.value(), 0.4, 1e-2);
  EXPECT_TRUE(
      retrain(turn, Vector{0, 0}, {.method = "damped", .damping = found.damping}).converged());
  EXPECT_FALSE(retrain(turn, Vector{0, 0}, {.method = "damped", .damping = 0.41}).converged());
}

TEST(Retrain, DoesNotCallADriftConverged) {
  const RetrainResult result = retrain(line(1, 1), Vector{0});
  EXPECT_FALSE(result.converged());
  EXPECT_GE(result.certificate.value, 1);
}

TEST(Retrain, KeepsTheBestPointWhenInterruptedAndRefitsNoMore) {
  Index calls = 0;
  const auto refit = [&](In x, Out image) {
    if (++calls == 5) throw Interrupt();  // NOLINT(bugprone-std-exception-baseclass)
    image[0] = std::cos(x[0]);
  };
  const RetrainResult result = retrain(refit, Vector{0});
  EXPECT_EQ(result.status, Status::interrupted);
  EXPECT_EQ(calls, 5);
  EXPECT_NEAR(result.certificate.value, std::abs(std::cos(result.x[0]) - result.x[0]), 1e-12);
  EXPECT_LT(result.certificate.value, 0.2);
}

TEST(Settle, ResumesBitForBitWithOrWithoutNoise) {
  for (const double noise : {0.0, 0.01}) {
    const auto tell = [=](Settle& learner) {
      Vector image(3);
      for (Index i = 0; i < 3; ++i) {
        image[i] =
            1 - 4 * std::tanh(learner.ask()[(i + 1) % 3]) + noise * normal(learner.rounds(), i);
      }
      learner.tell_refit(image);
    };
    Settle whole(everywhere(3), Vector{1, 2, 3});
    State saved = whole.save();
    for (int round = 0; round < 80; ++round) {
      Settle pieced(everywhere(3));
      pieced.load(saved);
      tell(whole);
      tell(pieced);
      saved = pieced.save();
      ASSERT_TRUE(near(pieced.ask(), to_vector(whole.ask()), 0));
    }
  }
}

}  // namespace
}  // namespace poise::test
