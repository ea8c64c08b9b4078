#pragma once

#include <functional>

#include "poise/core/types.hpp"

namespace poise {

/// Writes the product of a symmetric matrix with `v`.
using SymmetricMap = std::function<void(In v, Out out)>;

/// The least and the greatest eigenvalue of a symmetric map on `n` coordinates, to about 1e-13 of
/// the larger in size.
///
/// Up to 500 coordinates the matrix is formed and decomposed. Above that it is Lanczos's method,
/// run until both ends stop moving. If the ends are too crowded for that, up to 4,000 coordinates
/// are decomposed after all. Past those, each end is moved outwards by twice what it still moved in
/// the last third of 12,000 products, which errs on the safe side but proves nothing.
Interval extreme_eigenvalues(Index n, const SymmetricMap& map);

}  // namespace poise
