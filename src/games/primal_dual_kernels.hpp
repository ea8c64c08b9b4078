// The passes that `PrimalDual` makes over one player's vectors.
#pragma once

#include "poise/core/types.hpp"

namespace poise {

struct PrimalDualKernels {
  /// out = point - step * weights * (2 * new_loss - old_loss - level).
  void (*descend)(In point, In weights, In old_loss, In new_loss, double step, double level,
                  Out out);
  /// out = point - base, in float32.
  void (*narrow_change)(In point, In base, float* out);
  /// out = base + factor * change. Returns its least entry.
  double (*add_change)(In base, double factor, const float* change, Out out);
  /// sum weights * (a - b)^2.
  double (*squared_distance)(In weights, In a, In b);
  /// sum (a - b) * (c - d).
  double (*product)(In a, In b, In c, In d);
  /// point = share * (2 * image - point) + (1 - share) * anchor.
  void (*reflect)(double share, In image, In anchor, Out point);

  static const PrimalDualKernels baseline, avx2;
};

}  // namespace poise
