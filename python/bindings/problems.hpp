#pragma once

#include "bindings.hpp"
#include "poise/problems/checked_loss.hpp"

namespace poise::python {

/// A loss that keeps its problem alive.
struct OwnedLoss {
  ProblemPtr problem;
  CheckedLoss loss;
};

/// A copy of an optional vector; empty for None.
inline Vector to_vector(nb::handle source, const char* name) {
  return source.is_none() ? Vector() : Numbers(source, name).copy();
}

}  // namespace poise::python
