#include "games/sparse_ldl.hpp"

#include <numeric>
#include <set>

#include "support.hpp"

namespace poise::test {
namespace {

// Even unknowns have a positive diagonal, odd ones a negative, and each coupling joins the two
// kinds. Such a matrix has an L D L' in any order.
TEST(SparseLdl, SolvesQuasiDefiniteSystemsAlikeOnAnyThreads) {
  Random random(1);
  for (const auto& [half, degree] : {std::pair(1U, 1U), {40, 0}, {60, 1}, {50, 40}, {700, 3}}) {
    std::set<std::pair<LdlPattern::Number, LdlPattern::Number>> places;
    for (Index k = 0; k < Index{half} * degree; ++k) {
      places.emplace(2 * random.below(half), 2 * random.below(half) + 1);
    }
    const Vector expected = random.vector(Index{2} * half);
    Vector diagonal(expected.size());
    Vector right(expected.size());
    for (Index i = 0; i < right.size(); ++i) {
      diagonal[i] = (i % 2 == 0 ? 1 : -1) * (1 + random.number(0.5));
      right[i] = diagonal[i] * expected[i];
    }
    std::vector<LdlPattern::Coupling> couplings;
    for (const auto& [i, j] : places) {
      couplings.push_back({i, j, random.number()});
      right[i] += couplings.back().value * expected[j];
      right[j] += couplings.back().value * expected[i];
    }
    std::vector<LdlPattern::Number> order(right.size());
    std::iota(order.rbegin(), order.rend(), 0);
    LdlPattern pattern(order, couplings);
    while (!pattern.analyse()) {
    }

    std::vector<Vector> solutions;
    for (const int threads : {1, 3}) {
      SparseLdl system(pattern, threads);
      while (!system.factor(diagonal)) {
      }
      system.solve(solutions.emplace_back(right));
    }
    EXPECT_TRUE(near(solutions[0], expected, 1e-12)) << half;
    EXPECT_EQ(solutions[0], solutions[1]);
  }
}

}  // namespace
}  // namespace poise::test
