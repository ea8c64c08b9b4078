#include <nanobind/stl/unique_ptr.h>

#include "poise/learners/counterfactual_regret.hpp"
#include "poise/learners/make_learner.hpp"
#include "poise/learners/mirror_variants.hpp"
#include "poise/learners/per_factor.hpp"
#include "poise/learners/regret_inequality.hpp"
#include "poise/learners/regret_matching.hpp"
#include "state.hpp"
#include "step.hpp"

namespace poise::python {
namespace {

MirrorOptions mirror_options(const std::optional<RegularizerPtr>& mirror, nb::handle step,
                             const std::optional<ArrayLike>& x0) {
  MirrorOptions options{.step = to_step(step), .x0 = to_vector(x0, "x0")};
  if (mirror) options.mirror = *mirror;
  return options;
}

template <class Kind>
nb::class_<Kind, Learner> bind_mirror_learner(nb::module_& module, const char* name,
                                              const char* doc) {
  nb::class_<Kind, Learner> bound(module, name, doc);
  bound.def(
      "__init__",
      [](Kind* self, SetPtr over, const std::optional<RegularizerPtr>& mirror, const StepLike& step,
         const std::optional<ArrayLike>& x0) {
        new (self) Kind(std::move(over), mirror_options(mirror, step, x0));
      },
      "over"_a, "mirror"_a = nb::none(), "step"_a = nb::none(), "x0"_a = nb::none(),
      "Learn on the set `over`. By default the mirror is Euclidean, the step is tuning-free and "
      "the first decision `x0` is the set's center.");
  define_by_state(bound, [](const Kind& self) {
    const auto& [mirror, step, x0] = self.options();
    return nb::make_tuple(self.set(), mirror, from_step(step), from_vector(x0));
  });
  return bound;
}

void bind_regret_terms(const nb::module_& module) {
  using Terms = RegretTerms;
  nb::class_<Terms>(module, "RegretTerms",
                    "regret <= divergence + stability <= bound <= two_step_bound.")
      .def_ro("regret", &Terms::regret)
      .def_ro("divergence", &Terms::divergence)
      .def_ro("stability", &Terms::stability)
      .def_ro("two_step_stability", &Terms::two_step_stability,
              "None if some round had no intermediate point.")
      .def_prop_ro("steps", [](const Terms& terms) { return name(terms.steps); })
      .def_ro("first", &Terms::first, "The divergence of the comparator from the first decision.")
      .def_ro("farthest", &Terms::farthest, "A bound on its divergence from every decision.")
      .def_ro("divergence_bound", &Terms::divergence_bound)
      .def_ro("bound", &Terms::bound)
      .def_ro("two_step_bound", &Terms::two_step_bound)
      .def("__repr__", [](const Terms& terms) {
        return nb::str("regret {:g} <= divergence {:g} + stability {:g} <= bound {:g} ({} steps)")
            .format(terms.regret, terms.divergence, terms.stability, terms.bound,
                    name(terms.steps));
      });
}

void bind_variants(nb::module_& module) {
  bind_mirror_learner<LazyMirrorDescent>(module, "LazyMirrorDescent",
                                         "Plays the projection of the sum of its steps.");
  bind_mirror_learner<FollowTheRegularizedLeader>(
      module, "FollowTheRegularizedLeader",
      "Plays the projection of the sum of the gradients, times the latest step.");
  bind_mirror_learner<TwoStepMirrorDescent>(
      module, "TwoStepMirrorDescent", "Mirror descent that shows its point before projection.")
      .def_prop_ro(
          "intermediate",
          [](const TwoStepMirrorDescent& self) {
            const auto point = self.intermediate();
            return point ? std::optional(to_array(*point)) : std::nullopt;
          },
          "Where the last move ended, ignoring the set; None if there is no such point.");

  bind_regret_terms(module);
  bind_mirror_learner<RegretInequality>(
      module, "RegretInequality",
      "Mirror descent on simplices that keeps the terms of its regret inequality.")
      .def(
          "against",
          [](const RegretInequality& self, const std::optional<ArrayLike>& comparator) {
            return comparator ? self.against(Numbers(*comparator, "the comparator").view())
                              : self.against();
          },
          "comparator"_a = nb::none(), "The terms so far; by default against the best decision.");
}

void bind_regret_matching(nb::module_& module) {
  nb::class_<RegretMatching, Learner> matching(
      module, "RegretMatching",
      "Plays in proportion to the positive regrets, on a Simplex or a Product of them.");
  matching.def(
      "__init__",
      [](RegretMatching* self, SetPtr over, double alpha, double beta, double gamma,
         bool predictive) {
        new (self) RegretMatching(std::move(over), {alpha, beta, gamma, predictive});
      },
      "over"_a, "alpha"_a.sig("float('inf')") = infinity, "beta"_a.sig("float('inf')") = infinity,
      "gamma"_a = 0.0, "predictive"_a = false,
      "After round t, positive regrets are multiplied by t^alpha / (t^alpha + 1) and negative ones "
      "likewise with beta, and the round has weight t^gamma. A predictive learner expects the last "
      "round's regrets again.");
  define_by_state(matching, [](const RegretMatching& self) {
    const auto& [alpha, beta, gamma, predictive] = self.rule();
    return nb::make_tuple(self.set(), alpha, beta, gamma, predictive);
  });
  module.def("regret_rule_names", &regret_rule_names);

  nb::class_<CounterfactualRegret, Learner> counterfactual(
      module, "CounterfactualRegret",
      "Learns on a Treeplex through `local`, any learner on `over.behaviours`.");
  counterfactual.def(nb::init<TreeplexPtr, std::shared_ptr<Learner>>(), "over"_a, "local"_a);
  define_by_state(counterfactual, [](const CounterfactualRegret& self) {
    return nb::make_tuple(self.set(), self.local());
  });

  nb::class_<PerFactor, Learner> per_factor(
      module, "PerFactor", "Learns on the product of the learners' sets, each on its own factor.");
  per_factor.def(nb::init<std::vector<std::shared_ptr<Learner>>>(), "learners"_a);
  define_by_state(per_factor,
                  [](const PerFactor& self) { return nb::make_tuple(self.learners()); });
}

}  // namespace

void bind_learners(nb::module_& module) {
  bind_step(module);
  nb::class_<Learner>(module, "Learner", "Decides, is told the gradient there, and decides again.")
      .def_prop_ro("over", &Learner::set, "The set of decisions.")
      .def(
          "ask", [](const Learner& self) { return to_array(self.ask()); },
          "This round's decision, as a new array. Asking changes nothing.")
      .def(
          "tell",
          [](Learner& self, const ArrayLike& gradient) {
            return self.tell(Numbers(gradient, "the gradient").view());
          },
          "gradient"_a,
          "End the round with the loss's gradient at the decision, and return the weight that the "
          "decision should have in an average. After an error the learner is as it was.");

  bind_mirror_learner<MirrorDescent>(module, "MirrorDescent", "Steps against each gradient.");
  bind_mirror_learner<Optimistic>(
      module, "Optimistic",
      "Plays one step ahead of mirror descent, as if the last gradient will come again.");
  bind_mirror_learner<MirrorProx>(
      module, "MirrorProx",
      "Takes two rounds for a step: one probes the gradient, the next plays where it leads.");
  bind_variants(module);
  bind_regret_matching(module);
  module.def("learner_names", &learner_names);
  module.def(
      "make_learner",
      [](std::string_view name, SetPtr over, nb::handle step, nb::handle x0) {
        return make_learner(name, std::move(over),
                            {.step = to_step(step), .x0 = to_vector(x0, "x0")});
      },
      "name"_a, "over"_a, "step"_a = nb::none(), "x0"_a = nb::none());
}

}  // namespace poise::python
