#pragma once

#include "poise/core/state.hpp"
#include "poise/geometry/set.hpp"

namespace poise {

/// Decides, is told the loss's gradient at its decision, and decides again. The caller owns the
/// loop. A round allocates nothing.
class Learner {
 public:
  virtual ~Learner() = default;

  [[nodiscard]] virtual const SetPtr& set() const = 0;

  /// This round's decision. Asking changes nothing; the view is valid until `tell` or `load`.
  [[nodiscard]] virtual In ask() const = 0;

  /// Ends the round. Returns the weight that the decision should have in an average. If it throws,
  /// the learner is as it was.
  virtual double tell(In gradient) = 0;

  /// Names everything that `tell` changes.
  virtual void visit(Fields& fields) = 0;

  [[nodiscard]] State save();

  /// Continues from what a learner built with the same arguments saved. If it throws, the learner
  /// is as it was.
  void load(const State& state);
};

}  // namespace poise
