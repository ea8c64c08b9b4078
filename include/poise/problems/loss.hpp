#pragma once

#include <optional>

#include "poise/core/types.hpp"

namespace poise {

/// The loss f_x(.) that a decision x brings about. It owns its scratch memory, so use one per
/// thread. It is only ever evaluated on the problem's set.
class Loss {
 public:
  virtual ~Loss() = default;

  /// Makes this f_x, and does the work that depends on x alone. Rounds count from 1, and matter
  /// only to a problem that drifts.
  virtual void query(In x, Index round) = 0;

  /// f_x(y), which is convex in y. A term in x alone changes no regret, and may be left out.
  virtual double value(In y) = 0;

  /// The gradient of f_x at y.
  virtual void gradient(In y, Out g) = 0;

  /// Writes a minimiser of f_x over the set and returns true, if the loss knows one.
  virtual bool best_response(Out /*y*/) { return false; }

  /// The numbers that determine the present loss, always as many, and the way back to it from them.
  /// Past losses are kept, and saved, in this form.
  [[nodiscard]] virtual In summary() const = 0;
  virtual void restore(In summary) = 0;

  /// Whether the mean of several summaries gives the mean of their losses. If so, any number of
  /// past losses takes the room of one.
  [[nodiscard]] virtual bool averages() const { return false; }

  /// A bound on how far the gradient moved since the last query, other than through x: the a_n of
  /// Cheng et al., Definition 3. Empty if it is not known.
  [[nodiscard]] virtual std::optional<double> drift() const { return 0; }
};

}  // namespace poise
