#pragma once

#include "poise/analysis/diagnose.hpp"

namespace poise {

/// A witness, and the value that it proves once rounding is allowed for.
struct Extreme {
  Witness witness;
  double proved = 0;
};

struct Probed {
  Extreme alpha;
  Extreme beta;
  Extreme gamma;
  Extreme mu;
  /// The greatest Phi(x, y) + Phi(y, x), and the greatest in size.
  Extreme swap_sum;
  Extreme swap_size;
};

/// Searches for the pairs of points with the most extreme difference quotients.
///
/// Random pairs alone miss a constant that shows in only a few of many directions. So each starts a
/// short power iteration, in which the change in the gradient gives the next direction.
Probed probe(const Problem& problem, const DiagnoseOptions& options);

}  // namespace poise
