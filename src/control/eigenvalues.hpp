#pragma once

#include <complex>

#include "poise/core/types.hpp"

namespace poise {

struct Eigenpair {
  std::complex<double> value;
  /// Of length 1.
  std::vector<std::complex<double>> vector;
};

/// Those of a row-major square matrix of `n` rows; none if they cannot be computed.
std::vector<Eigenpair> eigenpairs(In matrix, Index n);

}  // namespace poise
