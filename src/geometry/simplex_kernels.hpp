// The ways onto a simplex whose coordinates sum to `total`.
#pragma once

#include "poise/core/types.hpp"

namespace poise {

struct SimplexKernels {
  /// See `Simplex::project` and `Simplex::project_weighted`.
  void (*project)(In point, double total, Out nearest);
  double (*project_weighted)(In point, In weights, double total, Out nearest);
  /// x = exp(theta + lambda), with the lambda that gives the total. Returns lambda as two terms,
  /// -max theta and the rest, so that a large theta does not swallow the rest.
  struct Normalizer {
    double largest;
    double rest;
  };
  Normalizer (*softmax)(In theta, double total, Out x);

  static const SimplexKernels baseline, avx2;
};

}  // namespace poise
