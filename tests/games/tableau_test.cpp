#include "games/tableau.hpp"

#include "support.hpp"

namespace poise::test {
namespace {

// Pivoting once on each diagonal entry inverts a matrix; this one takes several batches.
TEST(Tableau, PivotingAlongTheDiagonalInverts) {
  constexpr Index n = 2 * Tableau::batch + 5;
  const Matrix noise = Random(1).matrix(n, n);
  const auto entry = [&](Index i, Index j) { return noise(i, j) + (i == j ? double{n} : 0); };
  Tableau tableau({n, n}, {n, n}, 1);
  for (Index k = 0; k < n * n; ++k) tableau.entries().row(k / n)[k % n] = entry(k / n, k % n);

  Vector row(n);
  Vector column(n);
  for (Index k = 0; k < n; ++k) {
    tableau.read_row(k, row);
    tableau.read_column(k, column);
    tableau.pivot(k, k, row, column);
  }
  for (Index i = 0; i < n; ++i) {
    tableau.read_row(i, row);
    for (Index j = 0; j < n; ++j) {
      for (Index k = 0; k < n; ++k) column[k] = entry(k, j);
      ASSERT_NEAR(dot(row, column), i == j ? 1 : 0, 1e-14);
    }
  }
}

}  // namespace
}  // namespace poise::test
