#include <algorithm>
#include <numbers>

#include "geometry/examples.hpp"

namespace poise::test {
namespace {

using Long = long double;

// psi in centred coordinates, where q = 2 stands for the clipped Euclidean map.
Long reference_psi(double q, Long v) {
  if (q == 2) return std::max(1 + v, 0.0L);
  return q == 1 ? std::exp(v) : std::exp(-std::log1p(-(1.0L - q) * v) / (1.0L - q));
}

// Bisection in extended precision, which shares nothing with the library's search.
Vector reference_weights(double q, const Vector& theta) {
  const Long top = *std::ranges::max_element(theta);
  Long low = -static_cast<Long>(theta.size());
  Long high = 0;
  Vector x(theta.size());
  for (int halving = 0; halving < 75; ++halving) {
    const Long level = (low + high) / 2;
    Long total = 0;
    for (Index i = 0; i < x.size(); ++i) {
      const Long weight = reference_psi(q, (theta[i] - top) + level);
      total += weight;
      x[i] = static_cast<double>(weight);
    }
    (total > 1 ? high : low) = level;
  }
  return x;
}

std::vector<Vector> hard_inputs(Index n, Random& random) {
  std::vector<Vector> all;
  for (const double size : {0.0, 1e-12, 1e-3, 1.0, 30.0, 1e4, 1e200, 1e308}) {
    all.push_back(random.vector(n, size));
  }
  const auto add = [&](auto entry) {
    Vector& theta = all.emplace_back(n);
    for (Index i = 0; i < n; ++i) theta[i] = entry(i);
  };
  add([&](Index) { return 1e9 + random.number(); });
  add([&](Index) { return std::round(random.number(2)) - 1e9; });
  add([&](Index) { return std::tan(random.number(std::numbers::pi / 2)); });
  add([&](Index i) { return i % 3 == 1 ? -infinity : random.number(3); });
  add([&](Index i) { return i == n / 2 ? 0 : -infinity; });
  add([&](Index i) { return i == 0 ? 0 : -static_cast<double>(n); });
  add([&](Index i) { return -std::pow(1.5, static_cast<double>(i % 900)); });
  return all;
}

class PotentialLaws : public testing::TestWithParam<double> {
 protected:
  double q_ = GetParam();
  PotentialPtr potential_ = q_ == 2 ? PotentialPtr(std::make_shared<Euclidean>())
                                    : PotentialPtr(std::make_shared<Tsallis>(q_));
  Random random_{1};
};
INSTANTIATE_TEST_SUITE_P(All, PotentialLaws,
                         testing::Values(0, 1e-9, 0.25, 0.5, 0.9, 1 - 1e-9, 1, 2));

TEST_P(PotentialLaws, NormalizesHardInputsFromAnyStart) {
  for (const Index n : {1, 2, 5, 10, 16, 67, 1100}) {
    for (const Vector& theta : hard_inputs(n, random_)) {
      const Vector expected = reference_weights(q_, theta);
      Vector x(n);
      const double lambda = potential_->lambda(potential_->normalize(theta, x));
      ASSERT_TRUE(near(x, expected, 1e-13)) << "n = " << n << ", theta[0] = " << theta[0];
      for (const double guess : {lambda, lambda + 0.01, -infinity, 1e300}) {
        potential_->normalize(theta, x, guess);
        ASSERT_TRUE(near(x, expected, 1e-13)) << "n = " << n << ", guess = " << guess;
        ASSERT_NEAR(sum(x), 1, 1e-13);
      }
    }
  }
}

TEST_P(PotentialLaws, RefusesWhatHasNoWeights) {
  for (const Index n : {3, 40}) {
    Vector x(n);
    for (Index i = 0; i < n; ++i) {
      for (const double bad : {std::nan(""), infinity}) {
        Vector theta = random_.vector(n);
        theta[i] = bad;
        EXPECT_TRUE(
            refuses([&] { potential_->normalize(theta, x); }, "index " + std::to_string(i)));
      }
    }
    EXPECT_TRUE(refuses([&] { potential_->normalize(Vector(n, -infinity), x); }, "every entry"));
  }
}

TEST(Tsallis, HasTheClosedFormsOfItsDivergence) {
  const Vector vertex{1, 0, 0, 0};
  const Vector uniform(4, 0.25);
  EXPECT_NEAR(Entropy().divergence(vertex, uniform), std::log(4), 1e-15);
  EXPECT_NEAR(Euclidean().divergence(vertex, uniform), 0.375, 1e-15);
  EXPECT_EQ(LogBarrier().divergence(vertex, uniform), infinity);
  EXPECT_EQ(Entropy().divergence(uniform, vertex), infinity);
  EXPECT_EQ(LogBarrier().divergence(vertex, vertex), 0);
  for (const double q : {0.01, 0.3, 0.5, 0.9}) {
    EXPECT_NEAR(Tsallis(q).divergence(vertex, uniform) * q * (1 - q), std::pow(4, 1 - q) - 1,
                1e-14);
  }
}

TEST(Tsallis, DivergenceIsContinuousAtBothEnds) {
  const Vector a{0.2, 0.8};
  const Vector b{0.5, 0.5};
  EXPECT_NEAR(Tsallis(1 - 1e-13).divergence(a, b), 0.2 * std::log(0.4) + 0.8 * std::log(1.6),
              1e-13);
  EXPECT_NEAR(Tsallis(1e-13).divergence(a, b), -std::log(0.4 * 1.6), 1e-13);
}

PotentialFormulas::Map each(double (*formula)(double)) {
  return [=](Out values) { std::ranges::transform(values, values.begin(), formula); };
}

PotentialFormulas barrier_formulas() {
  return {.psi = each([](double u) { return -1 / u; }),
          .psi_prime = each([](double u) { return 1 / (u * u); }),
          .f = each([](double x) { return -std::log(x); }),
          .f_prime = each([](double x) { return -1 / x; }),
          .limit = 0};
}

TEST(CustomPotential, AgreesWithTheBuiltInOne) {
  const CustomPotential custom(barrier_formulas());
  Random random(2);
  for (const Vector& theta : hard_inputs(50, random)) {
    Vector x(theta.size());
    custom.normalize(theta, x);
    EXPECT_TRUE(near(x, reference_weights(0, theta), 1e-14));
  }
  EXPECT_NEAR(custom.divergence(Vector{0.2, 0.8}, Vector{0.5, 0.5}), -std::log(0.64), 1e-15);
}

TEST(CustomPotential, RefusesFormulasThatDisagree) {
  PotentialFormulas formulas = barrier_formulas();
  formulas.psi_prime = formulas.psi;
  EXPECT_TRUE(refuses([&] { return CustomPotential(formulas); }, "derivative of psi"));
}

}  // namespace
}  // namespace poise::test
