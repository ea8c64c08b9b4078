#pragma once

#include "poise/geometry/set.hpp"

namespace poise::python {

/// A box of one coordinate, such as Box(0, inf), serves for all `n`. Any other set is as it was.
SetPtr stretched(const SetPtr& over, Index n);

}  // namespace poise::python
