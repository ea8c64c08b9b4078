#pragma once

#include <string_view>

#include "poise/learners/step.hpp"
#include "poise/problems/problem.hpp"

namespace poise {

/// The step that the bound of this name asks for, from the problem's constants:
///
///     corollary_3                     (alpha - beta) / (beta + gamma)^2
///     contraction, gradient_tracking  2 / (alpha + gamma)
///     theorem_5                       alpha / (2 gamma^2)
///     proposition_9, corollary_4      1 / sqrt(n)
///     logarithmic                     alpha / ((alpha^2 - beta^2) n)
///     optimistic                      1 / (3 (beta + gamma))
///     mirror_prox                     1 / (beta + gamma)
///
/// Refuses if a constant is missing, or the formula is not positive.
Step prescribed_step(const Constants& constants, std::string_view bound);

}  // namespace poise
