// Arithmetic on whole vectors, on the processor's vector instructions.
#pragma once

#include <algorithm>

#include "core/dispatch.hpp"
#include "poise/core/types.hpp"

namespace poise {

/// What one pass tells about a vector. With a NaN among the entries, only `finite` has meaning.
struct Survey {
  double least = infinity;
  double most = -infinity;
  Index nonzeros = 0;
  bool finite = true;
};

struct VectorKernels {
  double (*dot)(In a, In b);
  double (*sum)(In a);
  double (*squared_distance)(In a, In b);
  void (*add_scaled)(In a, double factor, In b, Out out);
  void (*scale)(double factor, In a, Out out);
  Survey (*survey)(In a);

  static const VectorKernels baseline, avx2;
};

inline double dot(In a, In b) { return kernels<VectorKernels>().dot(a, b); }
inline double sum(In a) { return kernels<VectorKernels>().sum(a); }
inline double squared_distance(In a, In b) {
  return kernels<VectorKernels>().squared_distance(a, b);
}
/// out = a + factor * b. `out` may be `a` or `b`.
inline void add_scaled(In a, double factor, In b, Out out) {
  kernels<VectorKernels>().add_scaled(a, factor, b, out);
}
/// out = factor * a. `out` may be `a`.
inline void scale(double factor, In a, Out out) { kernels<VectorKernels>().scale(factor, a, out); }
inline Survey survey(In a) { return kernels<VectorKernels>().survey(a); }
inline bool all_finite(In a) { return survey(a).finite; }

inline void copy(In from, Out to) {
  if (from.data() != to.data()) std::copy(from.begin(), from.end(), to.begin());
}
inline void fill(Out out, double value) { std::fill(out.begin(), out.end(), value); }

/// The first index of the least, or the greatest, entry of a vector that has no NaN.
inline Index argmin(In a) {
  return static_cast<Index>(std::find(a.begin(), a.end(), survey(a).least) - a.begin());
}
inline Index argmax(In a) {
  return static_cast<Index>(std::find(a.begin(), a.end(), survey(a).most) - a.begin());
}

/// The Euclidean norm, with no overflow or underflow on the way.
double norm(In a);

/// The upper median of at least one value. Reorders them.
double median(Out values);

}  // namespace poise
