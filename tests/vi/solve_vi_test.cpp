#include "poise/vi/solve_vi.hpp"

#include "geometry/examples.hpp"
#include "poise/vi/vi_method.hpp"
#include "solve/resume.hpp"
#include "vi/natural_map.hpp"

namespace poise::test {
namespace {

// F(x) = x - target, whose solution on any set is the projection of the target.
Map pull_towards(const Vector& target) {
  return [target](In x, Out f) { add_scaled(x, -1, target, f); };
}

TEST(SolveVi, APullEndsAtTheProjectionAndStaysOnTheSet) {
  Random random(1);
  for (const SetPtr& set : example_sets()) {
    for (const Index memory : {0U, 5U}) {
      const Vector target = random.vector(set->dim(), 4);
      const auto watched = [&](In x, Out f) {
        EXPECT_LE(set->violation(x), 1e-14);
        pull_towards(target)(x, f);
      };
      const VIResult result =
          solve_vi(watched, random.vector(set->dim()), set, {}, {.memory = memory, .mu = 1});
      ASSERT_TRUE(result.converged()) << result.summary();
      EXPECT_LE(std::sqrt(squared_distance(result.x, nearest_point(*set, target))),
                result.distance_bound.value_or(-1));
      EXPECT_LE(result.distance_bound, 1e-7);
    }
  }
}

TEST(NaturalMap, IsTheMoveToTheProjection) {
  Random random(3);
  for (const SetPtr& set : example_sets()) {
    for (const double size : {0.01, 1.0, 100.0}) {
      const Vector x = nearest_point(*set, random.vector(set->dim()));
      const Vector f = random.vector(set->dim(), size);
      Vector expected(x.size());
      add_scaled(x, -1, f, expected);
      add_scaled(x, -1, nearest_point(*set, expected), expected);
      Vector map(x.size());
      Vector scratch(x.size());
      NaturalMap(set).apply(x, f, map, scratch);
      EXPECT_TRUE(near(map, expected, 1e-12));
    }
  }
}

TEST(NaturalMap, KeepsTheDigitsOfASmallOperatorOnASimplex) {
  Vector map(3);
  Vector scratch(3);
  Vector error(3);
  NaturalMap(std::make_shared<Simplex>(3, 1024))
      .measure(Vector{1000, 24, 0}, Vector{3e-30, 1e-30, 1e8}, map, scratch, error);
  EXPECT_TRUE(near(map, Vector{1e-30, -1e-30, 0}, 1e-44));
  EXPECT_LT(norm(error), 1e-43);
}

TEST(DiagonalProx, MeetsTheConditionOfOptimality) {
  Random random(4);
  for (const SetPtr& set : example_sets()) {
    const DiagonalProx prox = diagonal_projection_onto(set);
    Vector steps = random.vector(set->dim(), 3);
    for (double& step : steps) step = std::exp(step);
    for (const Range& range : prox.tied) fill(range.of(Out(steps)), steps[range.start]);
    Vector pull = random.vector(set->dim(), 2);
    Vector x(pull.size());
    prox.apply(pull, steps, x);
    // The pull, weighed by the steps, is normal to the set at x.
    for (Index i = 0; i < x.size(); ++i) pull[i] = x[i] + (pull[i] - x[i]) / steps[i];
    EXPECT_TRUE(near(nearest_point(*set, pull), x, 1e-9));
  }
}

void entropic(In x, Out f) {
  for (Index i = 0; i < x.size(); ++i) f[i] = std::log(x[i]) + 10 * static_cast<double>(i);
}

TEST(SolveVi, ResumesToTheSameBitsInEachOfItsSearches) {
  const auto simplex = std::make_shared<Simplex>(4);
  EXPECT_TRUE(resumes_exactly(
      [&](const StopRule& stop) -> Result {
        return solve_vi(entropic, simplex->center(), simplex, {}, {.stop = stop});
      },
      {}, 60));
  const Matrix ill_conditioned{{1, 1, 1}, {1, 1 + 1e-7, 1 - 1e-7}, {1, 1 - 1e-7, 1 + 2e-7}};
  EXPECT_TRUE(resumes_exactly(
      [&](const StopRule& stop) -> Result {
        return solve_lcp(ill_conditioned, Vector{-1, -1 - 1e-6, -1 + 1e-7}, {.stop = stop});
      },
      {.tol = 1e-13}, 200));
  const auto no_root = [](In x, Out f) { f[0] = 2 + std::sin(x[0]); };
  EXPECT_TRUE(resumes_exactly(
      [&](const StopRule& stop) -> Result {
        return solve_vi(no_root, Vector{0}, {}, {}, {.stop = stop});
      },
      {.max_calls = 4000}));
}

TEST(SolveVi, SolvesAnAffineProblemInAboutItsDimensionOfCalls) {
  constexpr Index n = 30;
  const Vector start = Random(2).vector(n);
  const auto shift = [](In x, Out image) {
    std::rotate_copy(x.begin(), x.begin() + 1, x.end(), image.begin());
  };
  const VIResult result = fixed_point(shift, start);
  EXPECT_TRUE(near(result.x, Vector(n, sum(start) / n), 1e-7));
  EXPECT_LE(result.calls, n + 5);
}

TEST(SolveVi, SolvesAComplementarityProblemDenseOrSparse) {
  const Matrix matrix{{2, 1}, {1, 2}};
  for (const Matrix& stored : {matrix, matrix.to_sparse()}) {
    EXPECT_TRUE(near(solve_lcp(stored, Vector{-1, 3}).x, {0.5, 0}, 1e-8));
  }
  EXPECT_EQ(solve_lcp({{0, 1}, {-1, 0}}, Vector{1, -1}).status, Status::diverging);
}

TEST(SolveVi, SolvesAReductionToItsOwnCertificate) {
  const Bifunction problem = minimization(ball(2), {.gradient = pull_towards({3, 4})});
  const VIResult result = solve_equilibrium(problem);
  EXPECT_EQ(result.certificate.measure, Measure::gap_bound);
  EXPECT_TRUE(near(result.x, {0.6, 0.8}, 1e-8));
}

TEST(VIMethod, ResumesAfterALimit) {
  const OperatorProblem problem(whole_space(2), affine_operator({{0, 1}, {-1, 0}}, Vector{1, 2}));
  VIMethod method(problem, Vector{0, 0}, 0);
  EXPECT_EQ(solve(problem, method, {.stop = {.max_calls = 10}}).status, Status::call_limit);
  EXPECT_TRUE(near(solve(problem, method).x, {2, -1}, 1e-8));
}

TEST(L1, ItsProxBeatsOtherPointsOfTheSet) {
  Random random(3);
  const SetPtr set = product({box({-1, 0.5}, {1, 2}), simplex(3), ball(2)});
  const Vector weights{1, 2, 0, 1, 3, 0.5, 1};
  const Prox prox = L1(weights).on(set);
  for (int trial = 0; trial < 200; ++trial) {
    const Vector point = random.vector(7, 2);
    const auto objective = [&](In x) {
      double total = squared_distance(x, point) / 2;
      for (Index i = 0; i < x.size(); ++i) total += 0.3 * weights[i] * std::abs(x[i]);
      return total;
    };
    Vector best(7);
    prox(point, 0.3, best);
    EXPECT_LE(set->violation(best), 1e-14);
    Vector other = random.vector(7, 1e-3);
    add_scaled(other, 1, best, other);
    EXPECT_LE(objective(best), objective(nearest_point(*set, other)) + 1e-14);
  }
}

TEST(Polyhedron, ProjectsAsTheSimplexThatItDescribes) {
  constexpr Index n = 12;
  const Polyhedron set(
      {.equalities = LinearConstraints{Matrix::dense({1, n}, Vector(n, 1)), {2}}, .lower = {0}});
  Random random(4);
  for (const double size : {1e-3, 1.0, 1e3, 1e9}) {
    for (int trial = 0; trial < 20; ++trial) {
      const Vector point = random.vector(n, size);
      EXPECT_TRUE(near(nearest_point(set, point), nearest_point(Simplex(n, 2), point), 1e-13));
    }
  }
}

}  // namespace
}  // namespace poise::test
