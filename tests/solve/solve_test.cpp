#include "poise/solve/solve.hpp"

#include "geometry/examples.hpp"
#include "poise/learners/make_learner.hpp"
#include "poise/learners/mirror_learners.hpp"
#include "poise/problems/bifunction.hpp"
#include "poise/solve/play.hpp"

namespace poise::test {
namespace {

// A rotation about (0.3, -0.2): monotone, and gradient descent spirals away from its solution.
Bifunction rotation(SetPtr set) {
  return {std::move(set), {.gradient = [](In x, In, Out g) {
            g[0] = x[1] + 0.2;
            g[1] = 0.3 - x[0];
          }}};
}

Result solve_by(const char* name, const Problem& problem, const Options& options) {
  const std::unique_ptr<Learner> learner = make_learner(name, problem.set());
  Play play(problem, *learner);
  return solve(problem, play, options);
}

TEST(Solve, TuningFreeLearnersSettleARotation) {
  for (const char* name : {"optimistic", "mirror-prox"}) {
    for (const SetPtr& set : {ball(2), box({-infinity, -infinity}, {infinity, infinity})}) {
      const Result result = solve_by(name, rotation(set), {.stop = {.max_calls = 5000}});
      EXPECT_TRUE(result.converged()) << name << ": " << result.summary();
      EXPECT_TRUE(near(result.x, {0.3, -0.2}, 1e-8));
      EXPECT_FALSE(result.regret_bound);
    }
  }
}

TEST(Solve, ALimitIsNotConvergenceAndKeepsTheBestPoint) {
  const Bifunction problem = rotation(ball(2));
  const Result result = solve_by("mirror-descent", problem, {.stop = {.max_calls = 200}});
  EXPECT_EQ(result.status, Status::call_limit);
  EXPECT_LE(result.calls, 204);
  EXPECT_EQ(result.certificate.value, problem.certify(result.x).value);
  for (const TracePoint& point : result.trace) {
    EXPECT_GE(point.certificate.value(), result.certificate.value);
  }
  EXPECT_NE(result.summary().find("max_calls"), std::string::npos);
}

TEST(Solve, WithNoTimeItCertifiesTheStart) {
  const Result result = solve_by("optimistic", rotation(ball(2)), {.stop = {.max_seconds = 0}});
  EXPECT_EQ(result.status, Status::time_limit);
  EXPECT_NEAR(result.certificate.value, std::hypot(0.3, 0.2), 1e-15);
}

TEST(Solve, AnObserverInterruptsIt) {
  const Result result = solve_by("mirror-descent", rotation(ball(2)),
                                 {.stop = {.tol = 0, .max_calls = SIZE_MAX},
                                  .observer = [](const Progress&) { return false; }});
  EXPECT_EQ(result.status, Status::interrupted);
  EXPECT_LT(result.certificate.value, 0.1);
}

TEST(Solve, DoesNotBelieveAMethodsEstimate) {
  struct Boaster final : Method {
    Work step(double /*target*/) override { return {.calls = 1, .estimate = 0}; }
    [[nodiscard]] std::vector<Candidate> candidates() const override { return {{.x = {0, 0}}}; }
  } boaster;
  EXPECT_EQ(solve(rotation(ball(2)), boaster, {.stop = {.max_calls = 100}}).status,
            Status::call_limit);
}

TEST(Solve, NamesTheRoundOfABadGradient) {
  int calls = 0;
  const Bifunction problem(ball(1),
                           {.gradient = [&](In, In, Out g) { g[0] = ++calls < 3 ? 1 : infinity; }});
  MirrorDescent learner(problem.set(), {.step = 0.1});
  Play play(problem, learner);
  play.step(0);
  play.step(0);
  EXPECT_TRUE(refuses([&] { play.step(0); }, "round 3: the gradient is inf"));
}

TEST(Solve, RefusesBadOptions) {
  const Bifunction problem = rotation(ball(2));
  EXPECT_TRUE(
      refuses([&] { solve_by("optimistic", problem, {.stop = {.tol = -1}}); }, "tol is -1"));
  MirrorDescent elsewhere(ball(3));
  EXPECT_TRUE(refuses([&] { return Play(problem, elsewhere); }, "the problem's set"));
}

TEST(Ledger, GivesEachFactorsWeightedRegret) {
  Ledger ledger(product({simplex(2), box({-1}, {1})}));
  EXPECT_FALSE(ledger.regret());
  ledger.record(Vector{1, 0, 0}, Vector{2, 0, 1});
  ledger.record(Vector{0, 1, 1}, Vector{0, 1, 1}, 3);
  ledger.record(Vector{0, 1, 1}, Vector{9, 9, 9}, 0);
  EXPECT_EQ(ledger.regret().value().by_factor, (Vector{5 - 2, 3 + 4}));
  EXPECT_NEAR(ledger.regret().value().average, 10. / 4, 1e-12);
  EXPECT_EQ(ledger.average(), (Vector{0.25, 0.75, 0.75}));
}

}  // namespace
}  // namespace poise::test
