#include "analysis/facts.hpp"

#include <array>
#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/learners/mirror_learners.hpp"
#include "poise/learners/response_learners.hpp"

namespace poise {
namespace {

template <class Kind>
bool is(const Learner& learner) {
  return dynamic_cast<const Kind*>(&learner) != nullptr;
}

double known(std::optional<double> constant, const char* name) {
  if (!constant) throw Unmet{concat(name, " is not known")};
  return *constant;
}

}  // namespace

Rule Rule::of(const Learner& learner) {
  if (is<Greedy>(learner)) return {.kind = Kind::greedy};
  if (const auto* mann = dynamic_cast<const Mann*>(&learner)) {
    return {.kind = mann->inertia() > 0 ? Kind::mann : Kind::greedy, .inertia = mann->inertia()};
  }
  if (const auto* halpern = dynamic_cast<const Halpern*>(&learner)) {
    return {.kind = Kind::halpern, .fresh = halpern->rounds() == 0};
  }
  const auto* stepper = dynamic_cast<const MirrorLearner*>(&learner);
  if (stepper == nullptr) return {};
  const MirrorStep& step = stepper->mirror_step();
  Rule rule{.fresh = step.count() == 0 && squared_distance(learner.ask(), step.point().x) == 0,
            .step = step.options().step,
            .euclidean = dynamic_cast<const Euclidean*>(step.options().mirror.get()) != nullptr,
            .convexity = step.mirror().convexity(),
            .reach = step.mirror().reach(step.point()),
            .bounded = step.mirror().bounded()};
  if (is<MirrorDescent>(learner)) rule.kind = Kind::descent;
  if (is<Optimistic>(learner)) rule.kind = Kind::optimistic;
  if (is<MirrorProx>(learner)) rule.kind = Kind::mirror_prox;
  return rule;
}

void Facts::assume_stationary() const {
  assume(setting_.traits.stationary, "the problem drifts, so it has no equilibrium");
}

void Facts::assume_exact_gradients() const {
  assume(!setting_.noisy && !setting_.biased, "the learner's gradients are noisy or biased");
}

void Facts::assume_nonexpansive() const {
  assume(alpha() >= beta(), "beta is above alpha: no guarantee");
}

void Facts::assume_contractive() const {
  assume_nonexpansive();
  assume(alpha() > beta(), "beta is not below alpha");
}

void Facts::assume_learner(Rule::Kind kind) const {
  static constexpr std::array<const char*, 7> names{
      "", "Greedy", "Mann", "Halpern", "MirrorDescent", "Optimistic", "MirrorProx"};
  if (rule.kind != kind)
    throw Unmet{concat("the learner is not ", names.at(static_cast<Index>(kind)))};
}

double Facts::alpha() const { return known(setting_.traits.constants.alpha, "alpha"); }
double Facts::beta() const { return known(setting_.traits.constants.beta, "beta"); }
double Facts::gamma() const { return known(setting_.traits.constants.gamma, "gamma"); }

double Facts::kappa() const {
  assume(alpha() > 0, "alpha is 0");
  return beta() / alpha();
}

double Facts::diameter() const {
  assume(setting_.diameter < infinity, "the set is unbounded");
  return setting_.diameter;
}

double Facts::gradient_played() const {
  assume(setting_.traits.offers.gradient, "the problem has no exact gradients");
  return totals.largest_gradient;
}

double Facts::gradient_anywhere() const {
  return std::min(gradient_played(), totals.first_gradient) + (beta() + gamma()) * diameter();
}

double Facts::drift() const {
  assume(totals.drift_known, "the drift's budget is not known");
  return totals.drift;
}

double Facts::response_error() const {
  assume(totals.response_error < infinity && setting_.traits.offers.gradient,
         "the best responses' error is not known");
  return totals.response_error;
}

double Facts::constant_step(Rule::Kind kind) const {
  assume_learner(kind);
  assume(rule.step.kind() == Step::Kind::constant, "the step is not constant");
  return rule.step.size();
}

double Facts::gradient_step() const {
  const double step = constant_step(Rule::Kind::descent);
  assume(rule.euclidean, "the mirror is not smooth, as the Euclidean one is");
  assume_exact_gradients();
  return step;
}

const Located& Facts::equilibrium() const {
  assume_stationary();
  assume(setting_.traits.offers.gradient, "the problem has no exact gradients");
  const Located& located = locate_();
  if (located.x.empty()) throw Unmet{located.missing};
  return located;
}

double Facts::first_distance() const {
  assume_stationary();
  if (setting_.diameter < infinity && setting_.traits.offers.gradient && locate_().x.empty()) {
    return setting_.diameter;
  }
  return std::sqrt(squared_distance(totals.first_x, equilibrium().x)) + equilibrium().radius;
}

double Facts::first_divergence() const {
  assume_stationary();
  if (rule.euclidean) return std::pow(first_distance(), 2) / 2;
  assume(rule.reach < infinity && rule.convexity > 0, "the mirror's divergence is unbounded");
  return rule.reach;
}

Interval Facts::squared_distances(const Cloud& points, double further) const {
  return points.squared_distances(equilibrium().x, equilibrium().radius + further);
}

double Facts::linearized_at_equilibrium() const {
  return totals.plain.ledger.regret_against(equilibrium().x, equilibrium().radius);
}

}  // namespace poise
