#include "geometry/examples.hpp"

namespace poise::test {
namespace {

class SetLaws : public testing::TestWithParam<SetPtr> {
 protected:
  const Set& set_ = *GetParam();
  Random random_{1};
};
INSTANTIATE_TEST_SUITE_P(All, SetLaws, testing::ValuesIn(example_sets()));

TEST_P(SetLaws, ProjectionIsFeasibleIdempotentAndNearest) {
  for (int trial = 0; trial < 100; ++trial) {
    Vector away = random_.vector(set_.dim(), trial % 2 == 0 ? 5 : 0.1);
    const Vector nearest = nearest_point(set_, away);
    EXPECT_LE(set_.violation(nearest), 1e-14);
    EXPECT_TRUE(near(nearest_point(set_, nearest), nearest, 1e-14));
    add_scaled(away, -1, nearest, away);
    EXPECT_LE(dot(away, random_point(set_, random_)), dot(away, nearest) + 1e-12);
  }
}

TEST_P(SetLaws, ProjectionOfAHugePointIsFeasible) {
  for (const double size : {1e9, 1e200}) {
    EXPECT_LE(set_.violation(nearest_point(set_, random_.vector(set_.dim(), size))), 1e-14);
  }
}

TEST_P(SetLaws, LinearMinIsFeasibleAndBeatsOtherPoints) {
  Vector best(set_.dim());
  for (int trial = 0; trial < 100; ++trial) {
    const Vector g = random_.vector(set_.dim());
    const std::optional<double> least = set_.linear_min(g, best);
    ASSERT_EQ(least.has_value(), set_.diameter() < infinity);
    if (!least) continue;
    EXPECT_LE(set_.violation(best), 1e-14);
    EXPECT_NEAR(*least, dot(g, best), 1e-13);
    EXPECT_LE(*least, dot(g, random_point(set_, random_)) + 1e-13);
  }
}

TEST_P(SetLaws, CenterIsInsideAndDiameterCoversIt) {
  EXPECT_LE(set_.violation(set_.center()), 1e-15);
  for (int trial = 0; trial < 100; ++trial) {
    EXPECT_LE(std::sqrt(squared_distance(random_point(set_, random_), random_point(set_, random_))),
              set_.diameter() + 1e-14);
  }
}

TEST(Simplex, ProjectionIgnoresACommonOffset) {
  EXPECT_TRUE(near(nearest_point(Simplex(3), Vector{1e9 + 0.5, 1e9 + 0.25, 1e9 - 1}),
                   {0.625, 0.375, 0}, 1e-16));
}

TEST(Simplex, WeightedProjectionMeetsItsOptimalityConditions) {
  Random random(2);
  for (int trial = 0; trial < 300; ++trial) {
    const Simplex set(1 + random.below(30), 2);
    Vector point = random.vector(set.dim());
    Vector weights = random.vector(set.dim(), 4);
    for (double& value : point) value += trial % 3 - 1;
    for (double& weight : weights) weight = std::exp(weight);
    Vector nearest(set.dim());
    const double shift = set.project_weighted(point, weights, nearest);
    EXPECT_NEAR(sum(nearest), 2, 1e-12);
    for (Index i = 0; i < set.dim(); ++i) {
      EXPECT_NEAR(nearest[i], std::max(0.0, point[i] - shift * weights[i]), 1e-14);
    }
  }
}

TEST(Sets, RefuseBadArguments) {
  EXPECT_TRUE(refuses([] { box({0, 2}, {1, 1}); }, "empty at index 1"));
  EXPECT_TRUE(refuses([] { box({std::nan("")}, {1}); }, "empty at index 0"));
  EXPECT_TRUE(refuses([] { box({0, 0}, {1}); }, "2 lower and 1 upper"));
  EXPECT_TRUE(refuses([] { return Ball(2, -1); }, "radius is -1"));
  EXPECT_TRUE(refuses([] { simplex(0); }, "at least one"));
  EXPECT_TRUE(refuses([] { product({}); }, "no sets"));
  EXPECT_TRUE(refuses([] { checked_point(Simplex(2), Vector{1, 1}, "x0"); }, "x0 lies outside"));
}

}  // namespace
}  // namespace poise::test
