#include <numeric>

#include "support.hpp"

namespace poise::test {
namespace {

TEST(Vectors, AgreeWithPlainLoopsAtEveryLength) {
  Random random(1);
  for (Index n = 1; n < 70; ++n) {
    const Vector a = random.vector(n);
    const Vector b = random.vector(n);
    EXPECT_NEAR(dot(a, b), std::inner_product(a.begin(), a.end(), b.begin(), 0.0), 1e-13);
    EXPECT_NEAR(sum(a), std::accumulate(a.begin(), a.end(), 0.0), 1e-13);
    EXPECT_NEAR(squared_distance(a, b), dot(a, a) - 2 * dot(a, b) + dot(b, b), 1e-12);
    EXPECT_EQ(survey(a).least, *std::min_element(a.begin(), a.end()));
    EXPECT_EQ(survey(a).most, *std::max_element(a.begin(), a.end()));
  }
}

TEST(Vectors, SumsDoNotDependOnWhereTheDataLies) {
  const Vector values = Random(2).vector(101);
  Vector room(110);
  for (Index offset = 0; offset < 8; ++offset) {
    const Out moved = Out(room).subspan(offset, values.size());
    copy(values, moved);
    EXPECT_EQ(sum(moved), sum(values));
    EXPECT_EQ(dot(moved, moved), dot(values, values));
  }
}

TEST(Vectors, SurveyFindsABadEntryAnywhere) {
  for (const double bad : {infinity, -infinity, std::nan("")}) {
    for (Index place = 0; place < 11; ++place) {
      Vector values(11);
      values[place] = 1;
      EXPECT_EQ(survey(values).nonzeros, 1);
      EXPECT_TRUE(all_finite(values));
      values[place] = bad;
      EXPECT_FALSE(all_finite(values));
    }
  }
}

TEST(Vectors, NormSurvivesExtremeSizes) {
  EXPECT_DOUBLE_EQ(norm(Vector{3e200, -4e200}), 5e200);
  EXPECT_DOUBLE_EQ(norm(Vector{3e-200, -4e-200}), 5e-200);
}

}  // namespace
}  // namespace poise::test
