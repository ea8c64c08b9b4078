// The Euclidean ways onto a simplex whose coordinates sum to `total`.
#pragma once

#include "poise/geometry/potential.hpp"

namespace poise {

/// A pass over the blocks of a long vector, in a form that code outside a kernel can share out.
struct BlockPass {
  void (*run)(const void* context, Range blocks);
  const void* context;
};

/// Runs `pass` on all of `blocks`, which have `entries` in all, on up to `threads` threads.
void share_out(BlockPass pass, Index blocks, Index entries, int threads);

struct SimplexKernels {
  /// See `Simplex::project` and `Potential::to_simplex`.
  Shift (*project)(In point, double total, Out nearest, int threads);
  /// See `Simplex::project_weighted`.
  double (*project_weighted)(In point, In weights, double total, Out nearest);

  static const SimplexKernels baseline, avx2;
};

}  // namespace poise
