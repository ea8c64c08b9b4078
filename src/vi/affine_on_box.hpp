#pragma once

#include "poise/core/matrix.hpp"

namespace poise {

/// A d between `lower` <= 0 and `upper` >= 0 that solves the variational inequality of
/// matrix d + offset, for a dense matrix.
///
/// This is Mehrotra's interior-point method, which ill-conditioning does not slow. It is sure only
/// of a monotone matrix that has a solution; in any case it gives its best point, which may be 0.
Vector solve_affine_on_box(const Matrix& matrix, In offset, In lower, In upper);

}  // namespace poise
