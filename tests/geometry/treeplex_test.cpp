#include "geometry/examples.hpp"

namespace poise::test {
namespace {

TEST(Treeplex, WithOneForkIsASimplex) {
  EXPECT_TRUE(near(nearest_point(*treeplex({{0, 3}}), Vector{7, 1e9 + 0.5, 1e9 + 0.25, 1e9 - 1}),
                   {1, 0.625, 0.375, 0}, 1e-16));
}

// No vertex may lie beyond the plane through the projection, and `linear_min` finds the farthest.
TEST(Treeplex, ProjectionMeetsItsOptimalityCondition) {
  Random random(3);
  for (int trial = 0; trial < 300; ++trial) {
    const TreeplexPtr set = random_treeplex(1 + random.below(40), random);
    Vector inward = random.vector(set->dim(), trial % 3 == 0 ? 0.2 : 3);
    if (trial % 3 == 1) {
      for (double& value : inward) value = std::round(value);
    }
    const Vector nearest = nearest_point(*set, inward);
    ASSERT_LE(set->violation(nearest), 1e-15);
    add_scaled(nearest, -1, inward, inward);
    Vector vertex(set->dim());
    ASSERT_NEAR(set->linear_min(inward, vertex).value(), dot(inward, nearest), 1e-12);
  }
}

TEST(Treeplex, DiameterIsThatOfItsFarthestVertices) {
  Random random(4);
  for (int trial = 0; trial < 20; ++trial) {
    const TreeplexPtr set = random_treeplex(4, random);
    std::vector<Vector> vertices(200, Vector(set->dim()));
    double farthest = 0;
    for (Vector& vertex : vertices) set->linear_min(random.vector(set->dim()), vertex);
    for (const Vector& a : vertices) {
      for (const Vector& b : vertices) farthest = std::max(farthest, squared_distance(a, b));
    }
    EXPECT_EQ(set->diameter(), std::sqrt(farthest));
  }
}

TEST(Treeplex, TurnsBehavioursIntoPlansAndBack) {
  const TreeplexPtr set = treeplex({{0, 2}, {1, 2}, {2, 2}});
  Vector x{1, 0, 1, 0.9, 0.1, 0.25, 0.75};
  set->to_plan(x, x);
  EXPECT_TRUE(near(x, {1, 0, 1, 0, 0, 0.25, 0.75}, 0));
  set->to_behaviour(x, x);
  EXPECT_TRUE(near(x, {1, 0, 1, 0.5, 0.5, 0.25, 0.75}, 0));
}

TEST(Treeplex, RefusesBadForks) {
  EXPECT_TRUE(refuses([] { treeplex({{0, 2}, {3, 2}}); }, "fork 1 has parent 3"));
  EXPECT_TRUE(refuses([] { treeplex({{0, 0}}); }, "at least one"));
}

}  // namespace
}  // namespace poise::test
