#pragma once

#include "poise/learners/expert_rule.hpp"
#include "poise/learners/learner.hpp"

namespace poise {

/// Follows a best decision that moves, on a bounded set, with no horizon or bound on the gradients.
///
/// Members take projected gradient steps of 2^k D / sqrt(2 sum |g|^2), where D is the diameter,
/// for k = -4, -3, ...; member k > 0 joins at round 4^k, and those are the only rounds that
/// allocate. ML-Poly mixes them, so one gradient serves all. The grid of steps is that of Ader
/// (Zhang, Lu and Zhou), but no bound on dynamic regret is proved for this combination.
class Tracker final : public Learner {
 public:
  /// `x0` is the first decision; by default the set's center.
  explicit Tracker(SetPtr over, Vector x0 = {});

  [[nodiscard]] const SetPtr& set() const override { return set_; }
  [[nodiscard]] In ask() const override { return x_; }
  double tell(In gradient) override;
  void visit(Fields& fields) override;

 private:
  [[nodiscard]] Index members() const;
  [[nodiscard]] Out point_of(Index member);

  SetPtr set_;
  std::unique_ptr<ExpertRule> rule_;
  Vector x_;
  /// The members' points, one after another.
  Vector points_;
  double gradient_norm_ = 0;
  Index rounds_ = 0;

  Vector losses_;
  Vector weights_;
  Vector scratch_;
};

}  // namespace poise
