// Passes over the entries of a vector with their bounds.
#pragma once

#include "poise/core/types.hpp"

namespace poise {

struct BoxKernels {
  /// NaN stays NaN.
  void (*clip)(In point, In lower, In upper, Out nearest);
  void (*clip_all)(In point, Interval bounds, Out nearest);
  /// Whether lower <= value < upper for all.
  bool (*all_within)(In values, double lower, double upper);

  static const BoxKernels baseline, avx2;
};

}  // namespace poise
