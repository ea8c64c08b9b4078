#include "poise/learners/mirror_learners.hpp"
#include "step.hpp"

namespace poise::python {
namespace {

MirrorOptions mirror_options(const std::optional<RegularizerPtr>& mirror, nb::handle step,
                             const std::optional<ArrayLike>& x0) {
  MirrorOptions options{.step = to_step(step)};
  if (mirror) options.mirror = *mirror;
  if (x0) options.x0 = Numbers(*x0, "x0").copy();
  return options;
}

// A pickle holds (over, mirror, step, x0, the state's format, the state's fields).
Tuple pickled(MirrorLearner& learner) {
  const MirrorOptions& options = learner.options();
  const State state = learner.save();
  nb::dict fields;
  for (const auto& [name, values] : state.fields) fields[name.c_str()] = to_array(values);
  return nb::make_tuple(learner.set(), options.mirror, from_step(options.step),
                        to_array(options.x0), state.version, fields);
}

template <class Kind>
void unpickle(Kind& self, const Tuple& saved) {
  State state{.version = nb::cast<int>(saved[4]), .fields = {}};
  for (const auto& [name, values] : nb::cast<nb::dict>(saved[5])) {
    state.fields[nb::cast<std::string>(name)] = Numbers(values, "a saved field").copy();
  }
  Kind learner(nb::cast<SetPtr>(saved[0]),
               mirror_options(nb::cast<RegularizerPtr>(saved[1]), saved[2],
                              nb::borrow<ArrayLike>(saved[3])));
  learner.load(state);
  new (&self) Kind(std::move(learner));
}

template <class Kind>
void bind_mirror_learner(nb::module_& module, const char* name, const char* doc) {
  nb::class_<Kind, Learner>(module, name, doc)
      .def(
          "__init__",
          [](Kind* self, SetPtr over, const std::optional<RegularizerPtr>& mirror,
             const StepLike& step, const std::optional<ArrayLike>& x0) {
            new (self) Kind(std::move(over), mirror_options(mirror, step, x0));
          },
          "over"_a, "mirror"_a = nb::none(), "step"_a = nb::none(), "x0"_a = nb::none(),
          "Learn on the set `over`. By default the mirror is Euclidean, the step is tuning-free "
          "and "
          "the first decision `x0` is the set's center.")
      .def("__getstate__", [](Kind& self) { return pickled(self); })
      .def("__setstate__", &unpickle<Kind>);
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
}

}  // namespace poise::python
