// What every learner's constructor checks.
#pragma once

#include "core/check.hpp"
#include "poise/geometry/set.hpp"

namespace poise {

inline SetPtr checked_set(SetPtr set) {
  if (!set) refuse("the learner's set is null; give it a set");
  return set;
}

/// The caller's `x0`, or if that is empty the set's center.
inline Vector first_decision(const Set& set, In x0) {
  return x0.empty() ? set.center() : checked_point(set, x0, "x0");
}

}  // namespace poise
