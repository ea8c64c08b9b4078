#include <algorithm>

#include "bindings.hpp"
#include "poise/problems/bifunction.hpp"

namespace poise::python {
namespace {

void copy_result(nb::handle result, const char* name, Out out) {
  const Numbers numbers(result, name);
  const In values = numbers.view();
  if (values.size() != out.size()) {
    throw InvalidArgument(std::string(name) + " has " + std::to_string(values.size()) +
                          " entries; it must have " + std::to_string(out.size()));
  }
  std::copy(values.begin(), values.end(), out.begin());
}

// The functions get copies, which they may keep or change. They run under the caller's GIL.
Bifunction make_bifunction(SetPtr over, const std::optional<Function>& value,
                           const std::optional<Function>& gradient,
                           const std::optional<Function>& best_response) {
  Callbacks callbacks;
  if (value) {
    callbacks.value = [f = *value](In x, In y) {
      double result = 0;
      copy_result(f(to_array(x), to_array(y)), "the result of value(x, y)", {&result, 1});
      return result;
    };
  }
  if (gradient) {
    callbacks.gradient = [f = *gradient](In x, In y, Out g) {
      copy_result(f(to_array(x), to_array(y)), "the result of gradient(x, y)", g);
    };
  }
  if (best_response) {
    callbacks.best_response = [f = *best_response](In x, Out y) {
      copy_result(f(to_array(x)), "the result of best_response(x)", y);
    };
  }
  return {std::move(over), std::move(callbacks)};
}

}  // namespace

void bind_problems(nb::module_& module) {
  const nb::class_<Problem> base(module, "Problem");
  nb::class_<Bifunction, Problem>(module, "Bifunction")
      .def(nb::new_(&make_bifunction), "over"_a, "value"_a.none(), "gradient"_a.none(),
           "best_response"_a.none());
}

}  // namespace poise::python
