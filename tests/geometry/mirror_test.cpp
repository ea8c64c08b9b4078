#include "geometry/examples.hpp"

namespace poise::test {
namespace {

class MirrorLaws : public testing::TestWithParam<Geometry> {
 protected:
  MirrorPoint decoded(double size) {
    MirrorPoint point{Vector(set_.dim()), random_.vector(set_.dim(), size)};
    mirror_->decode(point.theta, point.x);
    return point;
  }

  const Set& set_ = *GetParam().set;
  std::unique_ptr<const Mirror> mirror_ = GetParam().mirror->on(GetParam().set);
  Random random_{1};
};
INSTANTIATE_TEST_SUITE_P(All, MirrorLaws, testing::ValuesIn(example_geometries()));

TEST_P(MirrorLaws, DecodeUndoesEncode) {
  const MirrorPoint point = decoded(2);
  MirrorPoint again = decoded(2);
  mirror_->encode(point.x, again.theta);
  EXPECT_TRUE(near(again.theta, point.theta, 1e-13));
  mirror_->decode(again.theta, again.x);
  EXPECT_TRUE(near(again.x, point.x, 1e-14));
}

TEST_P(MirrorLaws, ThreePointIdentityHolds) {
  for (int trial = 0; trial < 20; ++trial) {
    const MirrorPoint u = decoded(2);
    const MirrorPoint a = decoded(2);
    const MirrorPoint b = decoded(2);
    const double cross =
        dot(b.theta, u.x) - dot(b.theta, a.x) - dot(a.theta, u.x) + dot(a.theta, a.x);
    EXPECT_NEAR(mirror_->divergence(u, a) + mirror_->divergence(a, b) - mirror_->divergence(u, b),
                cross, 1e-12);
    EXPECT_GE(mirror_->divergence(u, a) + 1e-12,
              mirror_->convexity() * squared_distance(u.x, a.x) / 2);
    EXPECT_LE(mirror_->divergence(u, a), mirror_->reach(a) + 1e-12);
  }
}

TEST_P(MirrorLaws, LargeInputsStayFiniteAndFeasible) {
  for (const double size : {1e6, 1e200}) {
    const MirrorPoint point = decoded(size);
    EXPECT_TRUE(all_finite(point.theta));
    EXPECT_LE(set_.violation(point.x), 1e-14);
  }
}

TEST(Entropy, MatchesTheStandardExponentialOverItsRange) {
  const auto mirror = Entropy().on(simplex(2));
  for (int step = 0; step < 2000; ++step) {
    const double z = -0.34 * step;
    Vector theta{0, z};
    Vector x(2);
    mirror->decode(theta, x);
    EXPECT_NEAR(x[1] / x[0] / std::exp(z), 1, 1e-15) << z;
  }
}

TEST(Entropy, RefusesWhereItIsNotDefined) {
  EXPECT_TRUE(refuses([] { return Entropy().on(ball(2)); }, "use Euclidean"));
  Vector theta(2);
  EXPECT_TRUE(refuses([&] { Entropy().on(simplex(2))->encode(Vector{1, 0}, theta); }, "index 1"));
}

}  // namespace
}  // namespace poise::test
