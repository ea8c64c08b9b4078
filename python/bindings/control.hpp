// What the bindings of imitation, retraining and fitted Q-iteration share.
#pragma once

#include "poise/control/refit.hpp"
#include "poise/control/simulator.hpp"
#include "solve.hpp"

namespace poise::python {

/// Episodes in a `World` of poise._control.worlds, or from `collect(plan, stopped)` unless that is
/// None. `blank` is a policy of the right size. Both handles must outlive the source.
RolloutSource source_of(const Policy& blank, nb::handle world, nb::handle collect);

void bind_rollouts(nb::module_& module);

}  // namespace poise::python
