#include "poise/analysis/diagnose.hpp"

#include <array>
#include <cmath>

#include "analysis/probe.hpp"
#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/analysis/prescribed.hpp"
#include "poise/analysis/views.hpp"
#include "poise/geometry/ball.hpp"
#include "poise/learners/mirror_learners.hpp"
#include "poise/problems/quadratic.hpp"
#include "poise/solve/play.hpp"
#include "poise/solve/solve.hpp"

namespace poise {
namespace {

void refute(const Probed& found, const Offers& offers, Diagnosis& diagnosis) {
  if (!offers.gradient) return;
  Constants& known = diagnosis.known;
  // `sign` is 1 for a constant that is an upper bound.
  const auto test = [&](const char* claim, std::optional<double>& declared, const Extreme& extreme,
                        double sign) {
    if (!declared || sign * (extreme.proved - *declared) <= 1e-9 * *declared) return;
    diagnosis.refuted.push_back({claim, *declared, extreme.witness});
    declared.reset();
  };
  test("alpha", known.alpha, found.alpha, -1);
  test("beta", known.beta, found.beta, 1);
  test("gamma", known.gamma, found.gamma, 1);
  test("mu", known.mu, found.mu, -1);

  const auto disprove = [&](Monotone claimed, const Extreme& extreme, bool disproved) {
    if (known.monotone < claimed || !disproved) return;
    diagnosis.refuted.push_back({"monotone", 0, extreme.witness});
    known.monotone = Monotone::unknown;
  };
  disprove(Monotone::gradient, found.mu, found.mu.proved < 0);
  if (!offers.value) return;
  disprove(Monotone::bifunction, found.swap_sum, found.swap_sum.proved > 0);
  disprove(Monotone::skew_symmetric, found.swap_size, found.swap_size.proved > 0);
}

void classify(const Probed& found, const Offers& offers, Diagnosis& diagnosis) {
  const Constants& known = diagnosis.known;
  const double alpha = known.alpha.value_or(std::max(diagnosis.alpha.value, 0.0));
  const double beta = known.beta.value_or(diagnosis.beta.value);
  diagnosis.estimated = !known.alpha || !known.beta;
  const double tie = diagnosis.estimated ? (offers.gradient ? 1e-6 : 1e-3) * alpha : 0;
  if (beta <= alpha + tie) {
    diagnosis.regime = beta < alpha - tie ? Regime::contractive : Regime::non_expansive;
  } else if (offers.gradient && found.beta.proved > found.alpha.proved) {
    diagnosis.estimated = false;
  }
}

// A step is recommended only from known constants: one from hopeful estimates would be too long.
void recommend(const Traits& traits, Diagnosis& diagnosis) {
  const Offers& offers = traits.offers;
  const Constants& known = diagnosis.known;
  const bool curved = known.alpha.value_or(diagnosis.alpha.value) > 0;
  if (offers.whole() && curved && diagnosis.regime != Regime::no_guarantee) {
    const bool surely = diagnosis.regime == Regime::contractive && !diagnosis.estimated;
    diagnosis.learner = surely ? "greedy" : "mann";
  } else if (!offers.gradient) {
    diagnosis.learner = "value-only";
  } else if (diagnosis.regime == Regime::contractive && !diagnosis.estimated && known.gamma) {
    diagnosis.learner = "mirror-descent";
    diagnosis.step = prescribed_step(known, "contraction");
  } else {
    diagnosis.learner = "optimistic";
    if (known.lipschitz() > 0) diagnosis.step = prescribed_step(known, "optimistic");
  }
}

std::optional<CurvedSet> check_curved_set(const Problem& problem, const Diagnosis& diagnosis) {
  const auto* ball = dynamic_cast<const Ball*>(problem.set().get());
  const Traits traits = problem.traits();
  if (ball == nullptr || !traits.stationary || !traits.offers.gradient) return std::nullopt;
  Optimistic learner(problem.set(), {.x0 = traits.equilibrium});
  Play play(problem, learner);
  const double far = problem.certify(ball->center()).value;
  const Result found = solve(problem, play, {.stop = {.atol = 1e-10 * far, .max_calls = 2000}});
  if (found.status == Status::call_limit) return std::nullopt;
  const std::optional<double> lipschitz = diagnosis.known.lipschitz();
  const double pull = norm(Views(problem).operator_at(found.x)) / (2 * ball->radius());
  return CurvedSet{1 / ball->radius(),
                   pull - lipschitz.value_or(diagnosis.beta.value + diagnosis.gamma.value),
                   !lipschitz};
}

std::string list_of(In point) {
  constexpr Index most_shown = 4;
  std::string text = "(";
  for (Index i = 0; i < std::min(point.size(), most_shown); ++i) {
    text += concat(i > 0 ? ", " : "", to_text(point[i], 4));
  }
  return text + (point.size() > most_shown ? ", ...)" : ")");
}

std::string describe(const Refutation& refutation) {
  const Witness& witness = refutation.witness;
  return concat(
      "\nRefuted: ", refutation.claim,
      refutation.claim == "monotone" ? "" : concat(" = ", to_text(refutation.declared, 6)),
      ". The points ", list_of(witness.first), " and ", list_of(witness.second), " give ",
      to_text(witness.value, 6), ".");
}

}  // namespace

std::string_view name(Regime regime) {
  static constexpr std::array<std::string_view, 3> names{"contractive", "non-expansive",
                                                         "no guarantee"};
  return names.at(static_cast<Index>(regime));
}

Diagnosis diagnose(const Problem& problem, const DiagnoseOptions& options) {
  if (options.samples == 0) refuse("samples is 0; try at least 1 pair of points");
  const Traits traits = problem.traits();
  const Probed found = probe(problem, options);
  Diagnosis diagnosis;
  diagnosis.alpha = found.alpha.witness;
  diagnosis.beta = found.beta.witness;
  diagnosis.gamma = found.gamma.witness;
  diagnosis.mu = found.mu.witness;
  diagnosis.known = problem.constants();
  refute(found, traits.offers, diagnosis);
  // A reduction's alpha of 0 says only that the loss is convex; a quadratic's is its true
  // curvature.
  if (diagnosis.known.alpha == 0 && found.alpha.witness.value > 1e-3 * found.gamma.witness.value &&
      dynamic_cast<const Quadratic*>(&problem) == nullptr) {
    diagnosis.known.alpha.reset();
  }
  classify(found, traits.offers, diagnosis);
  recommend(traits, diagnosis);
  diagnosis.curved_set = check_curved_set(problem, diagnosis);
  return diagnosis;
}

std::string Diagnosis::summary() const {
  static constexpr std::array<std::string_view, 3> meanings{
      "beta < alpha, so there is one equilibrium and regret can stay bounded.",
      "beta = alpha, so greedy play may cycle, but averaging makes regret sublinear.",
      "beta > alpha, so the theory promises nothing. Learning may still converge."};
  std::string text = concat("Estimates from sampled points, which err on the hopeful side: alpha ",
                            to_text(alpha.value, 4), ", beta ", to_text(beta.value, 4), ", gamma ",
                            to_text(gamma.value, 4), ".");
  std::string given;
  for (const auto& [value, label] :
       {std::pair(known.alpha, "alpha"), {known.beta, "beta"}, {known.gamma, "gamma"}}) {
    if (value) given += concat(given.empty() ? "\nKnown: " : ", ", label, " ", to_text(*value, 6));
  }
  if (!given.empty()) text += given + ".";
  for (const Refutation& refutation : refuted) text += describe(refutation);
  text += concat(estimated ? "\nEstimated regime: " : "\nRegime: ", name(regime), "; ",
                 meanings.at(static_cast<Index>(regime)));
  if (regime == Regime::no_guarantee && known.monotone != Monotone::unknown) {
    text += "\nF is monotone all the same, so the average decision converges.";
  }
  if (curved_set && curved_set->margin >= 0) {
    text +=
        concat("\nThe ball is curved enough that its equilibrium solves the dual inequality too",
               curved_set->estimated ? ", by the estimates." : ".");
  }
  text += concat("\nUse the learner ", learner);
  return text + (step.tuning_free() ? ", which needs no tuning."
                                    : concat(" with step ", to_text(step.size(), 6), "."));
}

}  // namespace poise
