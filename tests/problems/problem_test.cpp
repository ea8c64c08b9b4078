#include "geometry/examples.hpp"
#include "poise/problems/bifunction.hpp"

namespace poise::test {
namespace {

// f_x(y) = (y - x / 2)^2 / 2, whose gap is x^2 / 8 and whose gradient at x is x / 2.
Callbacks halving() {
  return {.value = [](In x, In y) { return std::pow(y[0] - x[0] / 2, 2) / 2; },
          .gradient = [](In x, In y, Out g) { g[0] = y[0] - x[0] / 2; }};
}

TEST(Certify, GivesTheGapWhenThereIsABestResponse) {
  Callbacks callbacks = halving();
  callbacks.best_response = [](In x, Out y) { y[0] = x[0] / 2; };
  const Certificate certificate = Bifunction(box({-1}, {1}), callbacks).certify(Vector{1});
  EXPECT_EQ(certificate.measure, Measure::gap);
  EXPECT_NEAR(certificate.value, 1. / 8, 1e-15);
}

TEST(Certify, BoundsTheGapOnABoundedSet) {
  const Certificate certificate = Bifunction(box({-1}, {1}), halving()).certify(Vector{1});
  EXPECT_EQ(certificate.measure, Measure::gap_bound);
  EXPECT_NEAR(certificate.value, 1, 1e-15);
}

TEST(Certify, GivesTheResidualOnAnUnboundedSet) {
  const Certificate certificate = Bifunction(box({0}, {infinity}), halving()).certify(Vector{3});
  EXPECT_EQ(certificate.measure, Measure::residual);
  EXPECT_NEAR(certificate.value, 1.5, 1e-15);
}

TEST(Certify, AResidualLostToRoundingIsNotSmall) {
  const Bifunction no_solution(box({0}, {infinity}),
                               {.gradient = [](In, In, Out g) { g[0] = -1; }});
  EXPECT_GE(no_solution.certify(Vector{1e17}).value, 1);
}

TEST(Certify, AGradientThatIsNotFiniteProvesNothing) {
  for (const SetPtr& set : example_sets()) {
    for (const double bad : {infinity, std::nan("")}) {
      const Bifunction problem(set, {.gradient = [=](In, In, Out g) { fill(g, bad); }});
      EXPECT_EQ(problem.certify(set->center()).value, infinity);
    }
  }
}

TEST(Certify, RefusesABestResponseThatIsWorseThanTheDecision) {
  Callbacks callbacks = halving();
  callbacks.best_response = [](In, Out y) { y[0] = -1; };
  const Bifunction problem(box({-1}, {1}), callbacks);
  EXPECT_TRUE(refuses([&] { return problem.certify(Vector{1}); }, "must minimise"));
}

}  // namespace
}  // namespace poise::test
