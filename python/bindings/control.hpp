// What the bindings of imitation, retraining and fitted Q-iteration share.
#pragma once

#include "poise/control/refit.hpp"
#include "poise/control/simulator.hpp"
#include "solve.hpp"

namespace poise::python {

/// Runs `work`, which calls Python with the GIL held, and turns Ctrl-C there into a `Halt`.
template <class Work>
auto halting(const Work& work) {
  try {
    return work();
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_KeyboardInterrupt)) throw;
    throw Halt();
  }
}

/// Episodes in a `World` of poise._control.worlds, or from `collect(plan, stopped)` unless that is
/// None. `blank` is a policy of the right size. Both handles must outlive the source.
RolloutSource source_of(const FeaturePolicy& blank, nb::handle world, nb::handle collect);

void bind_rollouts(nb::module_& module);

}  // namespace poise::python
