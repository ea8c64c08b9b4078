// The searches that choose a pivot.
#pragma once

#include "poise/core/types.hpp"

namespace poise {

/// An index and its score; the score is infinite if no index qualified.
struct Choice {
  Index index = 0;
  double score = infinity;
};

struct PivotKernels {
  /// Among the k with sign * divisors[k] > smallest, the one with the least
  /// max(0, values[k] + mu * drifts[k]) / (sign * divisors[k]).
  Choice (*least_ratio)(In values, double mu, In drifts, double sign, In divisors, double smallest);
  /// Among the k with |line[k]| > smallest and a positive preference, the one with the greatest
  /// product of the two. The score is minus that product.
  Choice (*best_weighted)(In line, In preferences, double smallest);

  static const PivotKernels baseline, avx2;
};

}  // namespace poise
