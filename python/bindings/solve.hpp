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
std::function<bool(const Progress&)> observer_for(nb::handle report);

}  // namespace poise::python
