#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "poise/problems/problem.hpp"

namespace poise {

/// A small problem that shows one regime, with a start away from its equilibrium.
struct Example {
  ProblemPtr problem;
  Vector x0;
};

/// All are on the unit disc, with f_x(y) = |y - k J x - c|^2 / 2 for a quarter turn J:
///
///     contraction   k = 1/2
///     rotation      k = 1, where greedy play cycles
///     expansion     k = 3, with no guarantee, though F is strongly monotone
///     drift         k = 1/4, and c goes round a circle ever more slowly
std::vector<std::string_view> built_in_problems();
std::optional<Example> built_in_problem(std::string_view name);

}  // namespace poise
