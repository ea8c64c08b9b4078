// What the bindings of every solver share.
#pragma once

#include "bindings.hpp"
#include "poise/solve/solve.hpp"

namespace poise::python {

/// Keyword arguments for a Python dataclass.
using Keywords = nb::typed<nb::dict, nb::str, nb::any>;

/// The fields of `poise.Result`, with the certificate and the regret as nested keywords.
Keywords to_keywords(const Result& result);

/// An observer that turns Ctrl-C into an interrupt, and passes progress on to `report` unless that
/// is None. It takes the GIL itself. `report` must outlive it.
Observer observer_for(nb::handle report);

/// Runs `work`, without the GIL if `release`. Keep it for work that calls Python often: taking the
/// GIL back each time would cost more than letting go of it gains.
template <class Work>
auto without_gil(bool release, const Work& work) {
  if (!release) return work();
  const nb::gil_scoped_release no_gil;
  return work();
}

}  // namespace poise::python
