#pragma once

#include <optional>
#include <string>

#include "poise/problems/problem.hpp"

namespace poise {

/// An equilibrium lies within `radius` of `x`. If `x` is empty, `missing` says why.
struct Located {
  Vector x = {};
  double radius = 0;
  std::string missing = {};
};

/// For a strongly monotone problem, solves for the equilibrium from `start` and proves a radius.
/// Otherwise takes the declared one, if it passes a check.
Located locate_equilibrium(const Problem& problem, In start);

}  // namespace poise
