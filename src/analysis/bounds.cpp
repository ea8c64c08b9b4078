// The bounds on dynamic regret. Results are numbered as in Cheng et al.; docs/theory.md derives
// those that are sharper than the printed ones, and the allowances for inexact best responses.
#include "analysis/bounds.hpp"

#include <array>
#include <cmath>

namespace poise {
namespace {

using Kind = Rule::Kind;

bool equal(double a, double b) { return std::abs(a - b) <= 1e-12 * std::abs(b); }

// Bounds for any learner.

double linearized(const Facts& f) {
  f.assume_stationary();
  f.assume_nonexpansive();
  Facts::assume(f.setting().traits.offers.gradient, "the problem has no exact gradients");
  const std::optional<Regret> regret = f.totals.plain.ledger.regret();
  Facts::assume(regret.has_value(), "the set is unbounded");
  return regret.value().average * regret.value().weight;
}

// At least the static regret against x*, by strong convexity.
double static_at_equilibrium(const Facts& f) {
  const Interval squares = f.squared_distances(f.totals.decisions);
  return std::min(f.gradient_played() * std::sqrt(f.rounds() * squares.upper),
                  f.linearized_at_equilibrium() - f.alpha() / 2 * squares.lower);
}

double theorem_4(const Facts& f) {
  const double beta = f.beta();
  const double squares = f.squared_distances(f.totals.decisions).upper;
  const double by_diameter = beta * f.setting().diameter * std::sqrt(f.rounds() * squares);
  const double by_curvature = f.alpha() > 0 ? beta * f.kappa() / 2 * squares : infinity;
  return static_at_equilibrium(f) + (beta * squares > 0 ? std::min(by_diameter, by_curvature) : 0);
}

double corollary_1(const Facts& f) {
  f.assume_contractive();
  return static_at_equilibrium(f) +
         f.beta() * f.kappa() / (2 * (f.alpha() - f.beta())) * f.linearized_at_equilibrium();
}

double theorem_4_lower(const Facts& f) {
  Facts::assume(f.alpha() >= 2 * f.beta(), "a dual solution is known only if alpha >= 2 beta");
  return f.alpha() / 2 * f.squared_distances(f.totals.responses, f.response_error()).lower;
}

double distance_lower(const Facts& f) {
  f.assume_contractive();
  return std::pow(f.alpha() - f.beta(), 2) / (2 * f.alpha()) *
         f.squared_distances(f.totals.decisions).lower;
}

// Learners that are shown the whole loss. With e_n = |x_n - T(x_n)|, the regret is at most G sum
// e_n.

double greedy(const Facts& f) {
  f.assume_learner(Kind::greedy);
  f.assume_contractive();
  return f.gradient_played() * (f.first_distance() + f.rounds() * f.response_error()) /
         (1 - f.kappa());
}

// What inexact responses can add to sum e_n, when nothing contracts.
double accumulated_error(const Facts& f) {
  return f.response_error() * f.rounds() * (f.rounds() + 1);
}

double proposition_7(const Facts& f) {
  Facts::assume(f.rule.kind == Kind::mann || f.rule.kind == Kind::halpern,
                "the learner is not Mann or Halpern");
  Facts::assume(f.kappa() <= 1, "beta is above alpha: no guarantee");
  Facts::assume(f.rule.kind == Kind::mann || f.rule.fresh, "the learner had played before");
  const double s = f.rule.inertia;
  const double growth = f.rule.kind == Kind::mann ? 2 * std::sqrt(f.rounds() / (s * (1 - s)))
                                                  : 2 * (1 + std::log(f.rounds()));
  return f.gradient_played() * (f.first_distance() * growth + accumulated_error(f));
}

double first_miss(const Facts& f) { return f.totals.first_miss + f.response_error(); }

double greedy_tracking(const Facts& f) {
  f.assume_learner(Kind::greedy);
  f.assume_contractive();
  const double pushes = f.drift() / f.alpha() + 2 * f.rounds() * f.response_error();
  return f.gradient_played() * (first_miss(f) + pushes) / (1 - f.kappa());
}

double theorem_6(const Facts& f) {
  f.assume_learner(Kind::mann);
  Facts::assume(f.rule.inertia == 0.5, "the inertia is not 1/2");
  Facts::assume(f.kappa() <= 1, "beta is above alpha: no guarantee");
  const double n = f.rounds();
  double misses = n * (first_miss(f) + f.drift() / f.alpha());
  if (f.setting().traits.stationary && f.setting().diameter < infinity) {
    misses = std::min(misses, std::sqrt(n * 2 * f.diameter() * first_miss(f) * (1 + std::sqrt(n))));
  }
  return f.gradient_played() * (misses + accumulated_error(f));
}

double theorem_6_trapping(const Facts& f) {
  f.assume_learner(Kind::mann);
  Facts::assume(f.setting().dim == 1, "the set has more than one dimension");
  Facts::assume(f.drift() == 0, "the problem drifts");
  const double ratio = f.rule.inertia / (1 - f.rule.inertia);
  Facts::assume(ratio >= f.kappa() * (1 - 1e-12), "inertia / (1 - inertia) is below beta / alpha");
  return f.gradient_played() * (1 + ratio) * (f.diameter() + accumulated_error(f));
}

// Learners that are shown exact gradients.

double proposition_8(const Facts& f) {
  const double step = f.gradient_step();
  f.assume_contractive();
  const double gain =
      2 * step * (f.alpha() - f.beta()) - std::pow(step * (f.beta() + f.gamma()), 2);
  Facts::assume(gain > 0, "the step is not below 2 (alpha - beta) / (beta + gamma)^2");
  // 1 / (1 - sqrt(1 - gain)), without the cancellation.
  return f.gradient_played() * f.first_distance() * (1 + std::sqrt(std::max(1 - gain, 0.0))) / gain;
}

double corollary_3(const Facts& f) {
  const double step = f.gradient_step();
  Facts::assume(equal(step, (f.alpha() - f.beta()) / std::pow(f.beta() + f.gamma(), 2)),
                "the step is not (alpha - beta) / (beta + gamma)^2");
  return proposition_8(f);
}

// The factor by which a gradient step contracts towards the minimiser of a fixed loss.
double contraction_of_step(const Facts& f) {
  const double step = f.gradient_step();
  return std::max(std::abs(1 - step * f.alpha()), std::abs(1 - step * f.gamma()));
}

double contraction(const Facts& f) {
  const double rate = contraction_of_step(f) + f.gradient_step() * f.beta();
  f.assume_contractive();
  Facts::assume(rate < 1, "the step is not below 2 / (beta + gamma)");
  return f.gradient_played() * f.first_distance() / (1 - rate);
}

double theorem_5(const Facts& f) {
  const double step = f.gradient_step();
  const double alpha = f.alpha();
  const double kappa = f.kappa();
  const double conditioning = alpha / f.gamma();
  Facts::assume(equal(step, conditioning / (2 * f.gamma())), "the step is not alpha / (2 gamma^2)");
  Facts::assume(kappa < conditioning / 2, "beta / alpha is not below alpha / (2 gamma)");
  const double rate =
      (1 + kappa * kappa) / (1 - kappa * kappa) * (1 - conditioning * conditioning / 2);
  const double pushes =
      f.totals.root_drift * std::sqrt(2 * f.diameter() * (1 + kappa) / alpha) + f.drift() / alpha;
  return f.gradient_played() * (first_miss(f) + pushes) / (1 - std::sqrt(rate));
}

double gradient_tracking(const Facts& f) {
  const double own = contraction_of_step(f);
  const double rate = own + f.kappa() * (1 + own);
  Facts::assume(rate < 1, "beta / alpha is too large for this step to keep up");
  return f.gradient_played() * (first_miss(f) + f.drift() / f.alpha()) / (1 - rate);
}

double optimistic(const Facts& f) {
  const double step = f.constant_step(Kind::optimistic);
  f.assume_exact_gradients();
  f.assume_nonexpansive();
  Facts::assume(f.rule.fresh, "the learner had played before");
  Facts::assume(3 * step * (f.beta() + f.gamma()) <= f.rule.convexity * (1 + 1e-12),
                "the step is above 1 / (3 (beta + gamma))");
  return f.first_divergence() / step +
         0.75 * step * std::pow(f.totals.first_gradient, 2) / f.rule.convexity;
}

// Mirror descent on noisy or biased gradients, whose squared norms are at most `squared`.

double descent_regret(const Facts& f, double squared) {
  const double n = f.rounds();
  const double size = f.rule.step.size();
  const double by_bias = f.totals.total_bias > 0 ? f.diameter() * f.totals.total_bias : 0;
  if (f.rule.step.kind() == Step::Kind::constant) {
    return f.first_divergence() / size + size * squared * n / (2 * f.rule.convexity) + by_bias;
  }
  Facts::assume(f.rule.step.kind() == Step::Kind::inverse_sqrt,
                "the step is neither constant nor c / sqrt(n)");
  Facts::assume(f.rule.bounded, "the step decays, and the divergence is unbounded");
  Facts::assume(f.rule.fresh, "the learner had played before");
  return (f.rule.reach / size + size * squared / f.rule.convexity) * std::sqrt(n) + by_bias;
}

void assume_descent(const Facts& f) {
  f.assume_learner(Kind::descent);
  f.assume_stationary();
  f.assume_nonexpansive();
}

double noise_bound(const Facts& f) {
  Facts::assume(f.setting().noise < infinity, "the noise has no declared bound");
  return f.setting().noise;
}

// Holds on each run: the gradients' norms are as measured, and Azuma's inequality pads the noise.
double proposition_9(const Facts& f) {
  assume_descent(f);
  const double spread = f.setting().noisy ? f.diameter() * noise_bound(f) : 0;
  return descent_regret(f, std::pow(f.totals.largest_shown, 2)) +
         spread * std::sqrt(-2 * f.rounds() * std::log(f.setting().risk));
}

double expected_square(const Facts& f) {
  assume_descent(f);
  Facts::assume(f.setting().noisy, "the gradients have no noise");
  return 3 * (std::pow(f.gradient_anywhere(), 2) + std::pow(noise_bound(f), 2) +
              std::pow(f.totals.largest_bias, 2));
}

double proposition_9_expected(const Facts& f) { return descent_regret(f, expected_square(f)); }

double corollary_4(const Facts& f) {
  const double bound = proposition_9_expected(f);
  Facts::assume(f.rule.step.kind() == Step::Kind::inverse_sqrt, "the step is not c / sqrt(n)");
  Facts::assume(!f.setting().biased, "the gradients are biased");
  return bound;
}

double logarithmic(const Facts& f) {
  const double squared = expected_square(f);
  f.assume_contractive();
  const double modulus = f.alpha() - f.beta() * f.kappa();
  Facts::assume(f.rule.euclidean && f.rule.fresh && f.rule.step.kind() == Step::Kind::inverse &&
                    equal(f.rule.step.size(), 1 / modulus),
                "the steps are not Euclidean ones of alpha / ((alpha^2 - beta^2) n)");
  return squared * (1 + std::log(f.rounds())) / (2 * modulus) + f.diameter() * f.totals.total_bias;
}

struct Theorem {
  std::string_view name;
  double (*bound)(const Facts&);
  bool upper = true;
  Holds holds = Holds::always;
};

constexpr std::array<Theorem, 20> theorems{{
    {"linearized", linearized},
    {"theorem_4", theorem_4},
    {"corollary_1", corollary_1},
    {"theorem_4_lower", theorem_4_lower, false},
    {"distance_lower", distance_lower, false},
    {"greedy", greedy},
    {"proposition_7", proposition_7},
    {"proposition_8", proposition_8},
    {"corollary_3", corollary_3},
    {"contraction", contraction},
    {"optimistic", optimistic},
    {"proposition_9", proposition_9, true, Holds::with_high_probability},
    {"proposition_9_expected", proposition_9_expected, true, Holds::in_expectation},
    {"corollary_4", corollary_4, true, Holds::in_expectation},
    {"logarithmic", logarithmic, true, Holds::in_expectation},
    {"greedy_tracking", greedy_tracking},
    {"theorem_5", theorem_5},
    {"gradient_tracking", gradient_tracking},
    {"theorem_6", theorem_6},
    {"theorem_6_trapping", theorem_6_trapping},
}};

}  // namespace

std::string_view name(Holds holds) {
  static constexpr std::array<std::string_view, 3> names{"always", "with_high_probability",
                                                         "in_expectation"};
  return names.at(static_cast<Index>(holds));
}

void enter(const Claim& claim, Report& report) {
  try {
    const double exact = claim.value();
    Facts::assume(std::isfinite(exact), "it is infinite on this set");
    const Measured measured = claim.measured();
    const double slack = 1e-12 * std::abs(exact) + measured.rounding;
    const double value = claim.upper ? exact + slack : exact - slack - measured.error;
    const bool met = claim.upper ? measured.value <= value : measured.value >= value;
    Facts::assume(met || claim.holds != Holds::always || !measured.proved,
                  "the run contradicts it, so a declared constant is wrong; try diagnose");
    report.bounds.push_back({std::string(claim.name), std::string(claim.quantity), claim.upper,
                             claim.holds, value, measured.value});
  } catch (const Unmet& unmet) {
    report.left_out.push_back({std::string(claim.name), unmet.what()});
  }
}

void bound_dynamic_regret(const Facts& facts, Report& report) {
  Measured dynamic = facts.totals.plain.dynamic;
  dynamic.rounding += facts.totals.blur;
  for (const Theorem& theorem : theorems) {
    const bool certain = theorem.holds == Holds::with_high_probability && !facts.setting().noisy;
    enter({theorem.name, dynamic_regret_label, [&] { return theorem.bound(facts); },
           [&] { return dynamic; }, theorem.upper, certain ? Holds::always : theorem.holds},
          report);
  }
}

}  // namespace poise
