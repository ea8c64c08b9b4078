#pragma once

#include "bindings.hpp"
#include "poise/problems/checked_loss.hpp"

namespace poise::python {

/// A loss that keeps its problem alive.
struct OwnedLoss {
  ProblemPtr problem;
  CheckedLoss loss;
};

}  // namespace poise::python
