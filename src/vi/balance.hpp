// Scales for a square matrix's rows and columns.
#pragma once

#include "poise/vi/operator_problem.hpp"

namespace poise {

/// Scales that give all rows and columns but the empty ones about the same Euclidean length
/// (Sinkhorn and Knopp, 1967). They undo any choice of units.
Scales balance_lines(const Matrix& matrix);

/// Scales for a first-order method; none if the matrix is even already. Unless it is plainly not
/// monotone, each row gets the scale of its column, which keeps it so (Ruiz, 2001).
std::optional<Scales> balance_operator(const Matrix& matrix);

}  // namespace poise
