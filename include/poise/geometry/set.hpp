#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "poise/core/types.hpp"

namespace poise {

/// A non-empty closed convex set of decisions. Sets are immutable and shared.
class Set {
 public:
  virtual ~Set() = default;

  [[nodiscard]] virtual Index dim() const = 0;

  /// By how much `x` breaks the constraint that it breaks most, as a fraction of the numbers in
  /// that constraint; 0 inside the set.
  [[nodiscard]] virtual double violation(In x) const = 0;

  /// Writes the point of the set nearest to `point`. The two must not overlap.
  virtual void project(In point, Out nearest) const = 0;

  /// Writes a minimiser of <g, y> over the set and returns the minimum; empty if it is unbounded.
  virtual std::optional<double> linear_min(In g, Out y) const = 0;

  /// The greatest Euclidean distance between two points; infinite for an unbounded set.
  [[nodiscard]] virtual double diameter() const = 0;

  /// Where a learner starts by default: the middle, or on an unbounded side the point nearest 0.
  [[nodiscard]] virtual Vector center() const = 0;
};

using SetPtr = std::shared_ptr<const Set>;

/// `Set::project` for a caller's point: refuses one of the wrong size or not finite.
Vector nearest_point(const Set& set, In point);
void nearest_point(const Set& set, In point, Out nearest);

/// Returns a caller's point `x`, rid of any rounding that left it just outside `set`. Refuses one
/// of the wrong size, not finite, or outside by more than rounding. `name` starts the message.
Vector checked_point(const Set& set, In x, const char* name);

}  // namespace poise
