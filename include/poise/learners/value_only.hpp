#pragma once

#include <cstdint>

#include "poise/learners/learner.hpp"
#include "poise/learners/mirror_step.hpp"
#include "poise/problems/slopes.hpp"

namespace poise {

struct ProbeOptions {
  /// Each direction costs two values a round. With at least as many as the set has coordinates,
  /// those are the directions, and nothing is random.
  Index directions = 4;
  std::uint64_t seed = 0;
};

/// Mirror descent for a loss with no gradient. It estimates one from f_x(y) at a few y, with the
/// round's x held fixed: changing x too would give the slope of f_x(x), which is not 0 at an
/// equilibrium. The estimates are off by about a millionth of the gradient's range over the set.
class ValueOnly final : public Learner {
 public:
  explicit ValueOnly(SetPtr over, MirrorOptions options = {}, ProbeOptions probes = {});

  [[nodiscard]] const SetPtr& set() const override { return step_.set(); }
  [[nodiscard]] In ask() const override { return step_.point().x; }
  [[nodiscard]] Feedback needs() const override { return Feedback::values; }
  /// Refuses: this learner is for when there is no gradient.
  double tell(In gradient) override;
  double tell_loss(Loss& loss) override;
  /// The same, from the loss as a function of y.
  double tell_values(const Slopes::Function& loss);
  void visit(Fields& fields) override { step_.visit(fields); }

  [[nodiscard]] const MirrorOptions& options() const { return step_.options(); }
  [[nodiscard]] const ProbeOptions& probes() const { return probes_; }

 private:
  MirrorStep step_;
  ProbeOptions probes_;
  Slopes slopes_;
  Vector estimate_;
};

}  // namespace poise
