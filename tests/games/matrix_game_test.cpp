#include "poise/games/matrix_game.hpp"

#include "geometry/examples.hpp"

namespace poise::test {
namespace {

// The bounds on the value that z gives, in extended precision.
std::pair<long double, long double> exact_bounds(const Matrix& a, In z) {
  const auto best_reply = [](const Matrix& m, In mix, int sign) {
    long double best = -HUGE_VALL;
    for (Index i = 0; i < m.rows(); ++i) {
      long double payoff = 0;
      long double total = 0;
      for (Index j = 0; j < m.columns(); ++j) {
        payoff += (static_cast<long double>(m(i, j)) - m(i, 0)) * mix[j];
        total += mix[j];
      }
      best = std::max(best, sign * (m(i, 0) + payoff / total));
    }
    return sign * best;
  };
  return {best_reply(a.transposed(), z.first(a.rows()), -1), best_reply(a, z.last(a.columns()), 1)};
}

TEST(MatrixGame, BoundsEncloseTheExactOnesTightly) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Shape shape{1 + random.below(12), 1 + random.below(12)};
    const double offset = trial % 4 == 0 ? 1e12 : 0;
    Vector values = to_vector(random.matrix(shape.rows, shape.columns, 0.5).values());
    for (double& value : values) value += offset;
    const Matrix dense = Matrix::dense(shape, values);
    const MatrixGame game({trial % 3 == 0 ? dense.to_sparse() : dense});
    Vector z = nearest_point(*game.set(), random.vector(game.set()->dim(), 0.4));
    const auto [lower, upper] = exact_bounds(dense, z);
    const Certificate certificate = game.certify(z);
    EXPECT_LE(certificate.optimum.value().lower, lower);
    EXPECT_GE(certificate.optimum.value().upper, upper);
    EXPECT_NEAR(certificate.value, static_cast<double>(upper - lower), 1e-13 + offset * 1e-18);
  }
}

TEST(MatrixGame, TheGapOfItsBifunctionIsTheDualityGap) {
  Random random(2);
  const MatrixGame game({random.matrix(5, 7)});
  const Vector z = random_point(*game.set(), random);
  EXPECT_NEAR(game.Problem::certify(z).value, game.certify(z).value, 1e-14);
}

TEST(MatrixGame, APenaltyOutOfPlayDoesNotChangeTheScale) {
  const MatrixGame pennies({Matrix{{1, -1, 1e9}, {-1, 1, 0}, {-1e9, 0, 0}}});
  EXPECT_EQ(pennies.certify(Vector{0.5, 0.5, 0, 0.5, 0.5, 0}).scale, 1);
}

TEST(MatrixGame, ErrorInThePayoffsIsAddedToTheGap) {
  const MatrixGame game({.matrix = Matrix{{3}}, .error = 0.25});
  EXPECT_EQ(game.certify(Vector{1, 1}).value, 0.25);
}

TEST(MatrixGame, RefusesBadPayoffsByPosition) {
  const Matrix bad{{0, 0, 0}, {0, 0, std::nan("")}};
  for (const Matrix& stored : {bad, bad.to_sparse()}) {
    EXPECT_TRUE(refuses([&] { return MatrixGame({stored}); }, "row 2, column 3"));
    EXPECT_TRUE(refuses([&] { return MatrixGame({stored.transposed()}); }, "row 3, column 2"));
  }
  EXPECT_TRUE(refuses([] { return MatrixGame({Matrix{{1, -1e151}}}); }, "at most 1e+150"));
  EXPECT_TRUE(refuses([] { return MatrixGame({Matrix::dense({0, 3}, {})}); }, "shape 0 x 3"));
  EXPECT_TRUE(refuses([] { return MatrixGame({Matrix{{1, 2}}, {"a", "b"}}); }, "2 labels for 1"));
}

}  // namespace
}  // namespace poise::test
