#include "step.hpp"

#include "callback.hpp"

namespace poise::python {
namespace {

struct PythonSchedule {
  Callback callback;

  double operator()(Index n) const { return callback.number(n); }
};

Step make_step(double size, std::string_view decay) {
  if (decay == "none") return size;
  if (decay == "1/sqrt(n)") return Step::inverse_sqrt(size);
  if (decay == "1/n") return Step::inverse(size);
  throw InvalidArgument("decay is '" + std::string(decay) + "'; choose none, 1/sqrt(n) or 1/n");
}

const char* decay_of(const Step& step) {
  if (step.kind() == Step::Kind::inverse_sqrt) return "1/sqrt(n)";
  return step.kind() == Step::Kind::inverse ? "1/n" : "none";
}

}  // namespace

Step to_step(nb::handle step) {
  if (step.is_none()) return {};
  if (nb::isinstance<Step>(step)) return nb::cast<Step>(step);
  if (PyCallable_Check(step.ptr()) == 0) return to_number(step, "step");
  return Step::custom(PythonSchedule{{step, "the step from your function"}});
}

nb::object from_step(const Step& step) {
  if (step.tuning_free()) return nb::none();
  if (const auto* schedule = step.schedule().target<PythonSchedule>())
    return schedule->callback.function();
  return nb::cast(step, nb::rv_policy::copy);
}

void bind_step(nb::module_& module) {
  nb::class_<Step> bound(module, "Step",
                         "The step `size`, divided at the n-th step by sqrt(n) or n if `decay` is "
                         "'1/sqrt(n)' or '1/n'.");
  bound
      .def(
          "__init__",
          [](Step* self, double size, std::string_view decay) {
            new (self) Step(make_step(size, decay));
          },
          "size"_a = 1.0, "decay"_a = "none")
      .def_prop_ro("size", &Step::size)
      .def_prop_ro("decay", &decay_of);
  define_by_arguments(bound,
                      [](const Step& step) { return nb::make_tuple(step.size(), decay_of(step)); });
}

}  // namespace poise::python
