#include "analysis/record.hpp"

#include <cmath>

#include "core/check.hpp"

namespace poise {
namespace {

Setting setting_of(const Problem& problem, const Learner& learner, const PlayOptions& options) {
  const Noise& noise = options.noise;
  return {.traits = problem.traits(),
          .dim = problem.set()->dim(),
          .diameter = problem.set()->diameter(),
          .rule = Rule::of(learner),
          .noisy = noise.random(),
          .biased = noise.bias > 0 || noise.adversary,
          .noise = noise.draw && noise.size == 0 ? infinity : noise.size,
          .risk = options.risk};
}

// The rest follows from the learner's arguments.
void visit_start(Fields fields, Rule& rule) {
  fields("fresh", rule.fresh);
  fields("reach", rule.reach);
}

void visit_decision(Fields fields, Decision& decision) {
  fields("x", decision.x);
  visit_measured(fields.within("gap"), decision.gap);
}

void visit_regrets(Fields fields, RunTrace::Regrets& regrets) {
  fields.growing("dynamic", regrets.dynamic);
  fields.growing("linearized", regrets.linearized);
  fields.growing("static", regrets.fixed);
}

void visit_columns(Fields fields, RunTrace& trace) {
  fields.growing("gap", trace.gap);
  visit_regrets(fields.within("plain"), trace.plain);
  visit_regrets(fields.within("weighted"), trace.weighted);
  fields.growing("decisions", trace.decisions);
}

}  // namespace

void BestFixed::add(const Loss& loss, double value, double weight) {
  if (weight == 0) return;
  past.add(loss, weight);
  paid += weight * value;
  magnitude += weight * std::abs(value) + std::abs(paid);
}

Measured BestFixed::regret(Loss& loss, Minimizer& minimizer, const Offers& offers) {
  const double weight = past.weight();
  if (weight == 0) return {};
  const auto [least, accuracy] = past.minimize(loss, minimizer, best);
  if (accuracy.unbounded) return {.value = infinity, .proved = false};
  return {paid - weight * least, weight * accuracy.error,
          4 * epsilon * (magnitude + weight * std::abs(least)), accuracy.proved && offers.value};
}

void BestFixed::visit(Fields fields, const Loss& loss) {
  past.visit(fields);
  fields.require(past.fit(loss));
  fields("paid", paid);
  fields("magnitude", magnitude);
  fields("best", best);
}

Run::Record::Record(ProblemPtr played, const Learner& learner, const PlayOptions& options)
    : problem(std::move(played)),
      setting(setting_of(*problem, learner, options)),
      user_weights(static_cast<bool>(options.weights)),
      minimizer(problem->set(), setting.traits),
      totals(problem->set()),
      plain_hindsight(*problem->set()),
      best{Vector(setting.dim), {}},
      last(best) {
  if (options.noise.any()) shown.emplace(problem->set());
}

void Run::Record::visit(Fields fields, const Loss& loss) {
  visit_start(fields.within("start"), setting.rule);
  fields("last_round", last_round);
  fields.part("totals", totals);
  plain_hindsight.visit(fields.within("hindsight"), loss);
  if (fields.present("has_weighted", weighted.has_value())) {
    Weighted& sums =
        weighted ? *weighted : weighted.emplace(Weighted{totals.plain, plain_hindsight});
    fields.part("weighted", sums.account);
    sums.hindsight.visit(fields.within("weighted_hindsight"), loss);
  }
  if (shown) fields.part("shown", *shown);
  fields("squared_weights", squared_weights);
  fields("weighted_bias", weighted_bias);
  visit_decision(fields.within("best"), best);
  visit_decision(fields.within("last"), last);
  visit_columns(fields.within("trace"), trace);

  // They are spaced by a tenth, so even the longest run has fewer.
  constexpr Index most_snapshots = 512;
  Index count = snapshots.size();
  fields.index("snapshots", count, most_snapshots);
  for (Index k = 0; k < count; ++k) {
    if (k == snapshots.size()) snapshots.emplace_back(problem->set());
    fields.part(concat("snapshot_", k), snapshots[k]);
  }
}

}  // namespace poise
