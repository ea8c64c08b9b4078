#include "support.hpp"

namespace poise::test {
namespace {

std::vector<Matrix> in_every_storage(const Matrix& a) {
  Vector by_columns;
  for (Index j = 0; j < a.columns(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) by_columns.push_back(a(i, j));
  }
  const Matrix other = Matrix::dense({a.rows(), a.columns()}, by_columns, Order::column_major);
  return {a, other, a.to_sparse(), other.to_sparse(), other.to_sparse().to_dense()};
}

TEST(Matrix, EveryStorageGivesTheSameShiftedProduct) {
  Random random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const Matrix a = random.matrix(1 + random.below(20), 1 + random.below(90), 0.4);
    const Vector v = to_vector(random.matrix(1, a.columns(), trial % 2 == 0 ? 1 : 0.05).values());
    Vector product(a.rows());
    Vector magnitude(a.rows());
    for (Index i = 0; i < a.rows(); ++i) {
      for (Index j = 0; j < a.columns(); ++j) {
        product[i] += (a(i, j) - 0.25) * v[j];
        magnitude[i] += std::abs((a(i, j) - 0.25) * v[j]);
      }
    }
    for (const Matrix& stored : in_every_storage(a)) {
      Vector out(a.rows(), 7);
      Vector sizes(a.rows(), 7);
      stored.multiply(v, out, {.shift = 0.25, .magnitude = sizes});
      EXPECT_TRUE(near(out, product, 1e-13));
      EXPECT_TRUE(near(sizes, magnitude, 1e-13));
    }
  }
}

TEST(Matrix, GathersInTheOrderAsked) {
  for (const Matrix& stored : in_every_storage(Matrix{{1, 0, 3}, {0, 5, 6}, {7, 8, 0}})) {
    Vector out(6, -1);
    stored.gather(std::vector<Index>{2, 0}, std::vector<Index>{2, 1}, out.data(), 3);
    EXPECT_EQ(out, (Vector{0, 8, -1, 3, 0, -1}));
  }
}

TEST(Matrix, RepeatedSparseEntriesAddUp) {
  const Matrix a = Matrix::sparse({2, 2}, std::vector<Entry>{{1, 0, 2}, {0, 1, 5}, {1, 0, 3}});
  EXPECT_EQ(to_vector(a.to_dense().values()), (Vector{0, 5, 5, 0}));
}

TEST(Matrix, RefusesInconsistentStorage) {
  EXPECT_TRUE(refuses([] { return Matrix{{1, 2}, {3}}; }, "a row has 1"));
  EXPECT_TRUE(refuses([] { Matrix::dense({2, 2}, {1, 2, 3}); }, "do not fill"));
  EXPECT_TRUE(refuses([] { Matrix::sparse({2, 2}, std::vector<Entry>{{2, 0, 1}}); }, "outside"));
  const std::vector<std::int64_t> starts{0, 2};
  const Vector values{1, 1};
  for (const auto& indices : {std::vector{1, 0}, {0, 0}, {0, 2}, {-1, 0}}) {
    EXPECT_TRUE(refuses([&] { Matrix::view({1, 2}, {starts, indices, values}); }, "must increase"));
  }
}

}  // namespace
}  // namespace poise::test
