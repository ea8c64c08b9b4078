#pragma once

#include "poise/core/types.hpp"

namespace poise {

/// A round of regret matching on simplices that each have `size` coordinates and sum to `total`.
struct MatchingRound {
  Index size;
  double total;
  /// What is kept of a positive and of a negative regret.
  double keep_positive;
  double keep_negative;
  /// The share of this round's regrets that is expected to come again.
  double foresight;
};

struct RegretMatchingKernels {
  /// Adds the regrets of having played `x`, and writes the next decision over it.
  void (*match)(MatchingRound round, In losses, Out regrets, Out x);

  static const RegretMatchingKernels baseline, avx2;
};

}  // namespace poise
