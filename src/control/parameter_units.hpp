#pragma once

#include "poise/core/types.hpp"

namespace poise {

/// What to divide parameters of these sizes by so that they are alike. Those within a factor `span`
/// may share a unit, and that of the largest is 1. A size of 0 is unknown.
Vector parameter_units(In sizes, double span);

}  // namespace poise
