// The power potentials, by their exponent p = 1 / (1 - q). In centred coordinates
// psi(v) = (1 - v / p)^-p, which at p = infinity is exp(v).
#pragma once

#include "poise/geometry/potential.hpp"

namespace poise {

struct PowerKernels {
  /// See `Potential::to_simplex`: for p = infinity, and for any other. A NaN `guess` is none.
  Shift (*softmax)(In theta, Out x);
  Shift (*to_simplex)(double p, In theta, Out x, double guess);

  static const PowerKernels baseline, avx2, avx512;
};

}  // namespace poise
