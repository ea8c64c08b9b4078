#pragma once

#include <cstdint>

#include "poise/core/stateful.hpp"
#include "poise/geometry/set.hpp"
#include "poise/problems/loss.hpp"

namespace poise {

/// What a learner must be shown of a round's loss.
enum class Feedback : std::uint8_t {
  values,    ///< its values at a few points that the learner chooses
  gradient,  ///< its gradient at the decision
  loss,      ///< all of it
};

/// Decides, is told about the loss, and decides again. The caller owns the loop.
class Learner : public Stateful {
 public:
  [[nodiscard]] virtual const SetPtr& set() const = 0;

  /// This round's decision. Asking changes nothing; the view is valid until `tell` or `load`.
  [[nodiscard]] virtual In ask() const = 0;

  /// Ends the round. Returns the weight that the decision should have in an average. If it throws,
  /// the learner is as it was.
  virtual double tell(In gradient) = 0;

  /// The same for a learner that needs values or the whole loss. Any other takes the gradient from
  /// it.
  virtual double tell_loss(Loss& loss);

  [[nodiscard]] virtual Feedback needs() const { return Feedback::gradient; }
};

}  // namespace poise
