// The passes over whole vectors that the default method makes for each evaluation of F.
#pragma once

#include "poise/core/types.hpp"

namespace poise {

/// A point x of the set, f = F(x), and a w in (F + dh)(x), as the starts of their arrays.
struct PointView {
  const double* x;
  const double* f;
  const double* w;
};

struct SquaredNorms {
  double x = 0;
  double f = 0;
  double w = 0;
};

/// The products of dx and df, the differences in x and in f between two points.
struct SecantProducts {
  double xx = 0;
  double xf = 0;
  double ff = 0;
};

/// What an extrapolation finds on its way at no further cost.
struct Extrapolation {
  double squared_norm = 0;
  /// Between the last two points; 0 if there is only one.
  SecantProducts secant;
};

/// Below, d_j is `points[j + 1]` less `points[j]`. Differences are formed as the points are read,
/// so that a history of points needs no copy of any.
struct PointKernels {
  /// w = f + (z - x) / step.
  SquaredNorms (*complete)(In z, double step, In x, In f, Out w);

  SecantProducts (*secant)(PointView from, PointView to, Index n);

  /// For each j, the products of d_j's w with the last d's w, and with the last point's w.
  void (*correlate)(std::span<const PointView> points, Index n, Out with_difference, Out with_last);

  /// z = x - step * f, at the last point less the sum of weights[j] * d_j.
  Extrapolation (*extrapolate)(std::span<const PointView> points, In weights, double step, Out z);

  static const PointKernels baseline, avx2;
};

}  // namespace poise
