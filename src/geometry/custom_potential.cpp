#include <algorithm>
#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "geometry/find_level.hpp"
#include "poise/geometry/potential.hpp"

namespace poise {
namespace {

using Map = PotentialFormulas::Map;

double image(const Map& map, double value) {
  map({&value, 1});
  return value;
}

void check_formulas(const PotentialFormulas& given) {
  if (!given.psi || !given.psi_prime || !given.f || !given.f_prime) {
    refuse("a potential needs all of psi, psi_prime, f and f_prime");
  }
  double lower_slope = 0;
  for (const double x : {0.01, 0.1, 0.5, 0.9}) {
    const double h = 1e-4 * x;
    const auto derivative = [=](const Map& map) {
      return (image(map, x + h) - image(map, x - h)) / (2 * h);
    };
    const auto require = [=](bool holds, const char* claim) {
      if (!holds) refuse("the potential's formulas are wrong at x = ", x, ": ", claim);
    };
    const double u = image(given.f_prime, x);
    const double slope = image(given.psi_prime, u);
    require(u < given.limit, "f_prime(x) must lie below the limit");
    require(std::abs(image(given.psi, u) - x) <= 1e-9 * x, "psi(f_prime(x)) must be x");
    require(std::abs(derivative(given.f) - u) <= 1e-4 * (std::abs(u) + x / slope),
            "f_prime must be the derivative of f");
    require(std::abs(derivative(given.f_prime) * slope - 1) <= 1e-4,
            "psi_prime must be the derivative of psi");
    require(slope >= lower_slope, "psi must be increasing and convex");
    lower_slope = slope;
  }
  if (image(given.f_prime, 0) > -infinity) {
    refuse("the potential's f_prime(0) is finite; psi must stay positive, so it must be -inf");
  }
}

}  // namespace

CustomPotential::CustomPotential(PotentialFormulas formulas) : formulas_(std::move(formulas)) {
  check_formulas(formulas_);
  dual_of_one_ = image(formulas_.f_prime, 1);
  convexity_ = 1 / image(formulas_.psi_prime, dual_of_one_);
  if (!(convexity_ > 0) || !(dual_of_one_ < formulas_.limit)) {
    refuse("the potential's f_prime(1) is ", dual_of_one_, "; psi must be smooth where it is 1");
  }
  // A formula such as x ln x has a limit at 0, but no value.
  f_of_zero_ = image(formulas_.f, 0);
  if (std::isnan(f_of_zero_)) f_of_zero_ = image(formulas_.f, std::numeric_limits<double>::min());
}

std::unique_ptr<const Mirror> CustomPotential::on(const SetPtr& set) const {
  return mirror_of(std::make_shared<CustomPotential>(*this), set);
}

void CustomPotential::to_function(Out x) const {
  const Vector given(x.begin(), x.end());
  formulas_.f(x);
  for (Index i = 0; i < x.size(); ++i) x[i] = given[i] == 0 ? f_of_zero_ : x[i];
}

Shift CustomPotential::to_simplex(In theta, Out x, double guess) const {
  const double top = survey(theta).most;
  if (!std::isfinite(top) || std::ranges::any_of(theta, [](double v) { return std::isnan(v); })) {
    return {top, std::nan("")};
  }
  // The caller's formulas never see -infinity.
  const auto sum_of = [&](const Map& map, double level) {
    const auto absent = [&](Index i) { return theta[i] - top == -infinity; };
    for (Index i = 0; i < x.size(); ++i) x[i] = absent(i) ? level : (theta[i] - top) + level;
    map(x);
    for (Index i = 0; i < x.size(); ++i) x[i] = absent(i) ? 0 : x[i];
    return sum(x);
  };

  const double lowest = image(formulas_.f_prime, 1 / static_cast<double>(x.size()));
  const double start = top + guess < dual_of_one_ ? std::max(lowest, top + guess) : dual_of_one_;
  double total = 0;
  int passes = 0;
  const double root = find_level(start, dual_of_one_, [&](double level) {
    const double slope = sum_of(formulas_.psi_prime, level);
    total = sum_of(formulas_.psi, level);
    const bool settled = std::abs(total - 1) <= 4 * epsilon || ++passes == 200;
    return Probe{level - (total - 1) / slope, settled};
  });
  if (!(std::abs(total - 1) <= 1e-9) || survey(x).least < 0) {
    refuse("the potential's weights sum to ", total, " at best; psi must be positive, increasing ",
           "and convex, and it and psi_prime must be finite, however low their argument");
  }
  scale(1 / total, x, x);
  return {top, root};
}

double CustomPotential::bregman(Weights to, Weights from) const {
  Vector f_to(to.x.begin(), to.x.end());
  Vector f_from(from.x.begin(), from.x.end());
  to_function(f_to);
  to_function(f_from);
  double total = 0;
  for (Index i = 0; i < f_to.size(); ++i) {
    total += (f_to[i] - f_from[i]) - from.dual[i] * (to.x[i] - from.x[i]);
  }
  return total;
}

}  // namespace poise
