// The power potentials, by their exponent p = 1 / (1 - q). In centred coordinates
// psi(v) = (1 - v / p)^-p, which at p = infinity is exp(v).
#pragma once

#include "poise/geometry/potential.hpp"

namespace poise {

struct PowerKernels {
  /// From this length on, a vector is shared between threads.
  static constexpr Index long_vector = 1U << 16U;

  /// See `Potential::to_simplex`: for p = infinity, and for any other. A NaN `guess` is none.
  Shift (*softmax)(In theta, Out x);
  Shift (*to_simplex)(double p, In theta, Out x, double guess);
  /// `Mirror::step_at_once` for p = infinity, from a long `theta` whose exponentials sum to 1.
  bool (*reweigh)(In theta, double step, In gradient, Out next_theta, Out x);

  static const PowerKernels baseline, avx2, avx512;
};

}  // namespace poise
