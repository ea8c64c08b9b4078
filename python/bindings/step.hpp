#pragma once

#include "bindings.hpp"
#include "poise/learners/step.hpp"

namespace poise::python {

/// What a `step` argument accepts.
class StepLike : public nb::object {
 public:
  using nb::object::object;
  static constexpr auto Name =
      nb::detail::const_name("float | Step | collections.abc.Callable[[int], float]");
  static bool check_(nb::handle /*any*/) { return true; }
};

/// None is the tuning-free step. The result may be used, copied and destroyed without the GIL.
Step to_step(nb::handle step);

/// Something that pickles, and that `to_step` turns back into `step`.
nb::object from_step(const Step& step);

void bind_step(nb::module_& module);

}  // namespace poise::python
