// The learners of continuous online learning that are not plain mirror steps.
#include "callback.hpp"
#include "poise/learners/conditional_gradient.hpp"
#include "poise/learners/response_learners.hpp"
#include "poise/learners/value_only.hpp"
#include "problems.hpp"
#include "state.hpp"
#include "step.hpp"

namespace poise::python {
namespace {

double tell_loss(Learner& learner, nb::handle loss) {
  if (!nb::isinstance<OwnedLoss>(loss)) {
    throw InvalidArgument(
        "this learner needs the loss itself: tell it problem.loss(learner.ask()). With only a "
        "gradient, use MirrorDescent");
  }
  auto& owned = nb::cast<OwnedLoss&>(loss);
  checked_point(*owned.problem->set(), learner.ask(), "the learner's decision");
  return learner.tell_loss(owned.loss);
}

template <class Kind>
nb::class_<Kind, Learner> bind_responder(nb::module_& module, const char* name, const char* doc) {
  nb::class_<Kind, Learner> bound(module, name, doc);
  bound.def("tell", &tell_loss, nb::sig("def tell(self, loss: object, /) -> float"),
            "End the round with its whole loss, `problem.loss(learner.ask())`.");
  return bound;
}

template <class Kind>
void bind_plain_responder(nb::module_& module, const char* name, const char* doc) {
  auto bound = bind_responder<Kind>(module, name, doc);
  bound.def(
      "__init__",
      [](Kind* self, SetPtr over, const MaybeArray& x0) {
        new (self) Kind(std::move(over), to_vector(x0, "x0"));
      },
      "over"_a, "x0"_a = nb::none());
  define_by_state(
      bound, [](const Kind& self) { return nb::make_tuple(self.set(), to_array(self.start())); });
}

void bind_mann(nb::module_& module) {
  auto bound = bind_responder<Mann>(
      module, "Mann",
      "Keeps `inertia` of its decision, and moves the rest of the way to the best response.");
  bound
      .def(
          "__init__",
          [](Mann* self, SetPtr over, const MaybeArray& x0, double inertia) {
            new (self) Mann(std::move(over), to_vector(x0, "x0"), inertia);
          },
          "over"_a, "x0"_a = nb::none(), "inertia"_a = 0.5)
      .def_static(
          "trapping",
          [](SetPtr over, double ratio, const MaybeArray& x0) {
            return Mann::trapping(std::move(over), ratio, to_vector(x0, "x0"));
          },
          "over"_a, "ratio"_a, "x0"_a = nb::none(),
          "The rule that converges in one dimension for any `ratio` of at least beta / alpha.");
  define_by_state(bound, [](const Mann& self) {
    return nb::make_tuple(self.set(), to_array(self.start()), self.inertia());
  });
}

void bind_conditional_gradient(nb::module_& module) {
  nb::class_<ConditionalGradient, Learner> bound(
      module, "ConditionalGradient",
      "Moves towards the minimiser of the linearised loss, by 2 / (n + 1) of the way by default.");
  bound.def(
      "__init__",
      [](ConditionalGradient* self, SetPtr over, const MaybeArray& x0,
         const std::optional<StepLike>& step) {
        new (self) ConditionalGradient(std::move(over), to_vector(x0, "x0"),
                                       step ? to_step(*step) : Step());
      },
      "over"_a, "x0"_a = nb::none(), "step"_a = nb::none());
  define_by_state(bound, [](const ConditionalGradient& self) {
    return nb::make_tuple(self.set(), nb::none(), from_step(self.step()));
  });
}

void bind_value_only(nb::module_& module) {
  nb::class_<ValueOnly, Learner> bound(
      module, "ValueOnly",
      "Mirror descent on slopes that it estimates from two values in each of a few directions.");
  bound
      .def(
          "__init__",
          [](ValueOnly* self, SetPtr over, const std::optional<RegularizerPtr>& mirror,
             const std::optional<StepLike>& step, const MaybeArray& x0, std::int64_t directions,
             std::int64_t seed) {
            MirrorOptions options{.step = step ? to_step(*step) : Step(),
                                  .x0 = to_vector(x0, "x0")};
            if (mirror) options.mirror = *mirror;
            new (self) ValueOnly(std::move(over), std::move(options),
                                 {to_count(directions, "directions"), to_count(seed, "seed")});
          },
          "over"_a, "mirror"_a = nb::none(), "step"_a = nb::none(), "x0"_a = nb::none(),
          "directions"_a = ProbeOptions().directions, "seed"_a = 0)
      .def(
          "tell",
          [](ValueOnly& self, nb::handle loss) {
            if (PyCallable_Check(loss.ptr()) == 0) return tell_loss(self, loss);
            const Callback value(loss, "the value");
            return self.tell_values([&](In y) { return value.number(y); });
          },
          nb::sig("def tell(self, loss: object, /) -> float"),
          "End the round with its loss, as a function of y or from `problem.loss`.");
  define_by_state(bound, [](const ValueOnly& self) {
    const auto& [mirror, step, x0] = self.options();
    return nb::make_tuple(self.set(), mirror, from_step(step), from_vector(x0),
                          self.probes().directions, self.probes().seed);
  });
}

}  // namespace

void bind_loss_learners(nb::module_& module) {
  bind_plain_responder<Greedy>(module, "Greedy", "Plays the best response to the last loss.");
  bind_plain_responder<Halpern>(
      module, "Halpern", "Plays the best response, drawn ever less towards the first decision.");
  bind_plain_responder<FollowTheLeader>(module, "FollowTheLeader",
                                        "Plays the minimiser of the sum of all losses so far.");
  bind_mann(module);
  bind_conditional_gradient(module);
  bind_value_only(module);
}

}  // namespace poise::python
