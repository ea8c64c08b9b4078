// The power potentials entry by entry. See `Potential` for what each gives.
#pragma once

#include "poise/geometry/potential.hpp"

namespace poise {

struct PowerMapKernels {
  void (*to_weights)(double q, In dual, Out x, bool centred);
  void (*to_dual)(double q, In x, Out dual);
  void (*to_function)(double q, In x, Out values);
  double (*bregman)(double q, Weights to, Weights from);
  /// `bregman` without the dual coordinates. Not finite if a weight is too near 0 for that.
  double (*divergence)(double q, In to, In from);

  static const PowerMapKernels baseline, avx2, avx512;
};

}  // namespace poise
