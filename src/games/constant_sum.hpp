#pragma once

#include <optional>

#include "poise/core/types.hpp"

namespace poise {

/// Whether two players' payoffs have the same sum in every outcome, to within their rounding.
struct SumCheck {
  /// The outcome that the others were compared with, and one that differs too much, if any.
  Index reference = 0;
  std::optional<Index> offender;
  /// The range of the sums, which is what they can add to a gap.
  double error = 0;
};

/// Sums may differ as if each payoff had been written to six digits. That is judged both against
/// the payoffs themselves and against their range, so that neither a huge penalty elsewhere nor a
/// huge common offset hides a game that is not constant-sum.
SumCheck check_constant_sum(In first, In second);

}  // namespace poise
