#pragma once

#include <complex>

#include "poise/core/types.hpp"

namespace poise {

/// The eigenvalues of a square matrix of `n` rows; none if they cannot be computed.
std::vector<std::complex<double>> eigenvalues(In matrix, Index n);

}  // namespace poise
