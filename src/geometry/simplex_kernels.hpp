// The Euclidean ways onto a simplex whose coordinates sum to `total`.
#pragma once

#include "poise/geometry/potential.hpp"

namespace poise {

struct SimplexKernels {
  /// See `Simplex::project` and `Potential::to_simplex`.
  Shift (*project)(In point, double total, Out nearest, int threads);
  /// See `Simplex::project_weighted`.
  double (*project_weighted)(In point, In weights, double total, Out nearest);

  static const SimplexKernels baseline, avx2;
};

}  // namespace poise
