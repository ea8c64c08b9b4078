#include <algorithm>
#include <array>
#include <cmath>

#include "core/check.hpp"
#include "poise/control/refit.hpp"

namespace poise {
namespace {

using Complex = std::complex<double>;

// The rate of the damped iteration is convex in h, so a ternary search finds its least value. An
// eigenvalue of 0 stands for the directions that were not explored.
double fastest_damping(const std::vector<Complex>& eigenvalues, double limit) {
  const auto rate = [&](double h) {
    double worst = eigenvalues.size() == 1 ? 0 : (1 - h) * (1 - h);
    for (const Complex value : eigenvalues) worst = std::max(worst, std::norm(1 - h + h * value));
    return worst;
  };
  // The margin is for the error in the eigenvalues.
  Interval range{0, std::min(1.0, 0.8 * limit)};
  if (rate(range.upper) <= rate(0.999 * range.upper)) return range.upper;
  for (int k = 0; k < 30; ++k) {
    const double third = (range.upper - range.lower) / 3;
    if (rate(range.lower + third) < rate(range.upper - third)) {
      range.upper -= third;
    } else {
      range.lower += third;
    }
  }
  return range.upper;
}

std::string to_text(Complex value) {
  std::string real = poise::to_text(value.real(), 3);
  if (std::abs(value.imag()) <= 1e-3 * std::abs(value)) return real;
  return concat(real, "+-", poise::to_text(std::abs(value.imag()), 3), "i");
}

// Two digits, rounded down.
std::string limit_text(double limit) {
  const double digit = std::pow(10.0, std::floor(std::log10(limit)) - 1);
  return poise::to_text(digit > 0 ? std::floor(limit / digit) * digit : limit, 2);
}

bool lower_real_part(Complex a, Complex b) { return a.real() < b.real(); }

}  // namespace

std::string_view name(Stability::Verdict verdict) {
  static constexpr std::array<std::string_view, 4> names{"converges", "oscillates", "leaves",
                                                         "unknown"};
  return names.at(static_cast<Index>(verdict));
}

Stability Stability::from(std::vector<Complex> eigenvalues) {
  if (eigenvalues.empty()) refuse("there are no eigenvalues to judge; give at least one");
  std::stable_sort(eigenvalues.begin(), eigenvalues.end(),
                   [](Complex a, Complex b) { return std::norm(a) > std::norm(b); });
  double limit = infinity;
  for (const Complex value : eigenvalues) {
    if (value.real() >= 1) return {Verdict::leaves, std::move(eigenvalues), {}, {}, 0};
    limit = std::min(limit, 2 * (1 - value.real()) / std::norm(1.0 - value));
  }
  // A slope of exactly -1 must not pass for convergent by rounding.
  const Verdict verdict = limit > 1 + 1e-6 ? Verdict::converges : Verdict::oscillates;
  const double damping = fastest_damping(eigenvalues, limit);
  return {verdict, std::move(eigenvalues), damping, limit, 0};
}

void Stability::limit_damping(double limit) {
  damping_limit = limit;
  if (verdict != Verdict::converges) damping = std::min(damping.value_or(1), 0.8 * limit);
}

void Stability::withdraw() {
  verdict = Verdict::unknown;
  damping = damping_limit = std::nullopt;
}

bool Stability::on_the_edge() const { return verdict == Verdict::oscillates && margin() < 1e-5; }

Complex Stability::deciding() const {
  if (verdict != Verdict::leaves) return eigenvalues.front();
  return *std::max_element(eigenvalues.begin(), eigenvalues.end(), lower_real_part);
}

double Stability::margin() const {
  return std::abs((verdict == Verdict::leaves ? deciding().real() : std::abs(deciding())) - 1);
}

std::string Stability::summary() const {
  std::string unknown = "The refits do not tell what plain retraining would do here";
  if (eigenvalues.empty()) return unknown + ".";
  std::string slope = to_text(deciding());
  if (doubt > 0.05 * std::abs(deciding()) || verdict == Verdict::unknown) {
    slope += concat(", give or take ", poise::to_text(doubt, 1));
  }
  if (verdict == Verdict::unknown) return concat(unknown, " (estimated slope ", slope, ").");
  const std::string reason = concat(" (estimated slope ", slope, ")");
  if (!damping || !damping_limit) {
    return concat("Plain retraining would leave this equilibrium", reason,
                  ", which no damping prevents.");
  }
  if (verdict == Verdict::converges)
    return concat("Plain retraining would converge here", reason, ", undamped.");
  return concat("Plain retraining would oscillate here", reason, ". A damping of ",
                poise::to_text(*damping, 2), " is safe; the limit is about ",
                limit_text(*damping_limit), ".");
}

}  // namespace poise
