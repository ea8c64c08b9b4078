// Signs that refits which agree may do so by chance.
#pragma once

#include "poise/core/types.hpp"

namespace poise {

/// How many fitted parameters two points with these residuals have in common, if they lie well
/// apart. Such a parameter may take few values, as counts and shares do.
Index shared_values(In x, In r, In other_x, In other_r);

/// Follows the refits of a run, one after another.
class TieWatch final {
 public:
  /// Returns whether the refit jumped by much more than its short step explains. Refits that differ
  /// by at most `doubt` agree.
  bool note(In x, In refit, double doubt);

  /// How many more refits must agree before they are taken for exact.
  [[nodiscard]] Index owed() const;
  void restart() { quiet_ = 0; }

 private:
  Vector x_;
  Vector r_;
  Vector next_r_;
  double reach_ = 0;     // the largest residual
  double steepest_ = 1;  // of the residual
  Index quiet_ = 0;      // the short steps, in which noise would have shown
  bool ties_likely_ = false;
};

}  // namespace poise
