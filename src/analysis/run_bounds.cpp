// The bounds that need more of a run than its totals.
#include <cmath>

#include "analysis/bounds.hpp"
#include "analysis/record.hpp"
#include "analysis/sampling.hpp"
#include "core/vectors.hpp"
#include "poise/analysis/views.hpp"

namespace poise {

void bound_other_totals(const Run::Record& record, const Facts& f, Report& report) {
  const Totals& totals = record.totals;
  const auto best_gap = [&] {
    const Measured& dynamic = totals.plain.dynamic;
    Facts::assume(dynamic.proved, "the gaps are only estimated");
    return (dynamic.value + dynamic.error + dynamic.rounding) / f.rounds();
  };
  enter({"theorem_1", "gap of the best decision", best_gap, [&] { return record.best.gap; }},
        report);

  const auto without_probes = [&] {
    const double step = f.constant_step(Rule::Kind::mirror_prox);
    f.assume_exact_gradients();
    f.assume_nonexpansive();
    Facts::assume(f.rule.fresh, "the learner had played before");
    Facts::assume(!record.user_weights, "the rounds have weights");
    Facts::assume(step * (f.beta() + f.gamma()) <= f.rule.convexity * (1 + 1e-12),
                  "the step is above 1 / (beta + gamma)");
    return f.first_divergence() / step + totals.blur;
  };
  enter({"mirror_prox", "dynamic regret without the probes", without_probes,
         [&] { return record.account(Weighting::weighted).dynamic; }},
        report);

  const auto path = [&] {
    return f.kappa() * totals.decision_path + f.drift() / f.alpha() +
           2 * f.rounds() * f.response_error();
  };
  const double rounding =
      16 * epsilon * f.rounds() * (norm(totals.last_response) + totals.response_path);
  enter({"proposition_10", "path variation", path,
         [&] { return Measured{.value = totals.response_path, .rounding = rounding}; }},
        report);
}

// Theorems 2 and 3: a small weighted regret makes the average nearly a solution.
void bound_average(Run& run, const Run::Record& record, const Facts& f, Report& report) {
  const Monotone monotone = record.setting.traits.constants.monotone;
  const Ledger& ledger = record.account(Weighting::weighted).ledger;
  const auto average_regret = [&](const Ledger& sums, Monotone needed) {
    f.assume_stationary();
    Facts::assume(monotone >= needed, needed == Monotone::gradient
                                          ? "F is not known to be monotone"
                                          : "the bifunction is not known to be monotone");
    Facts::assume(record.setting.traits.offers.gradient, "the problem has no exact gradients");
    Facts::assume(ledger.average().has_value(), "no round has had weight");
    const std::optional<Regret> regret = sums.regret();
    Facts::assume(regret.has_value(), "the set is unbounded");
    return regret.value().average;
  };
  const auto by_static_regret = [&] {
    const double linearized = average_regret(ledger, Monotone::bifunction);
    const Measured regret = run.static_regret(Weighting::weighted);
    const double most =
        (regret.value + regret.error + regret.rounding) / ledger.regret().value().weight;
    return regret.proved ? std::min(linearized, most) : linearized;
  };
  // What a learner could prove from its own noisy gradients (Azuma's inequality, twice).
  const auto padded = [&] {
    Facts::assume(record.shown.has_value(), "the gradients have no noise or bias");
    const double seen = average_regret(record.shown.value(), Monotone::gradient);
    Facts::assume(record.setting.noise < infinity, "the noise has no declared bound");
    const double spread = std::sqrt(2 * record.squared_weights * std::log(4 / record.setting.risk));
    // By Jung's theorem the set fits in a ball of this radius.
    const auto dim = static_cast<double>(record.setting.dim);
    const double radius = f.diameter() * std::sqrt(dim / (2 * dim + 2));
    return seen +
           (2 * radius * record.setting.noise * spread + f.diameter() * record.weighted_bias) /
               ledger.regret().value().weight;
  };
  const auto gap = [&] {
    const double dual = std::max(by_static_regret(), 0.0);
    if (monotone == Monotone::skew_symmetric) return dual;
    // K bounds how fast Phi(x, y) changes with x.
    const double k = f.gradient_anywhere() + f.beta() * f.diameter();
    const double most = k * f.diameter();
    const double convex = dual < most ? 2 * std::sqrt(most * dual) - dual : most;
    return f.alpha() > 0 ? std::min(convex, 1.5 * std::cbrt(k * k / f.alpha() * dual * dual))
                         : convex;
  };

  Views views(*record.problem);
  // A search may find what is only the rounding of F, whose terms are as large as this.
  const double length = norm(record.last.x) + typical_length(*record.problem->set(), record.last.x);
  const double terms = record.setting.traits.constants.lipschitz().value_or(0) * length * length;
  const auto searched = [&](double found) {
    const double rounding = record.totals.blur / f.rounds() + run.average().gap.rounding;
    return Measured{.value = found, .rounding = rounding + 1e-13 * terms};
  };
  std::optional<Measured> dual_variational;
  const auto measure_dual_variational = [&] {
    if (!dual_variational)
      dual_variational = searched(views.dual_variational_found(run.average().x));
    return *dual_variational;
  };
  enter({"theorem_2", "dual residual of the average", by_static_regret,
         [&] { return searched(views.dual_found(run.average().x)); }},
        report);
  constexpr std::string_view variational = "dual variational residual of the average";
  enter({"theorem_2_variational", variational,
         [&] { return average_regret(ledger, Monotone::gradient); }, measure_dual_variational},
        report);
  enter({"theorem_2_padded", variational, padded, measure_dual_variational, true,
         record.setting.noisy ? Holds::with_high_probability : Holds::always},
        report);
  enter({"theorem_3", "gap of the average", gap, [&] { return searched(run.average().gap.value); }},
        report);
}

}  // namespace poise
