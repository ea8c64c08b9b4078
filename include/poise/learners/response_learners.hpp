// Learners that are shown the whole loss. T(x) is the best response to the loss of x.
#pragma once

#include "poise/learners/learner.hpp"
#include "poise/problems/past_losses.hpp"

namespace poise {

/// Moves part of the way from its decision to a target that the loss gives. An empty `x0` is the
/// set's center.
class ResponseLearner : public Learner {
 public:
  explicit ResponseLearner(SetPtr over, In x0 = {});

  [[nodiscard]] const SetPtr& set() const final { return set_; }
  [[nodiscard]] In ask() const final { return x_; }
  [[nodiscard]] Feedback needs() const final { return Feedback::loss; }
  /// Refuses: a gradient is not enough.
  double tell(In gradient) final;
  double tell_loss(Loss& loss) final;
  void visit(Fields& fields) override;

  [[nodiscard]] In start() const { return start_; }
  [[nodiscard]] Index rounds() const { return rounds_; }

 private:
  /// Turns `next`, which holds the present decision, into the next one.
  virtual void respond(Loss& loss, Minimizer& minimizer, Out next) = 0;

  SetPtr set_;
  Minimizer minimizer_;
  Vector start_;
  Vector x_;
  Vector next_;
  Index rounds_ = 0;
};

/// Plays x' = T(x). Its regret is bounded when beta < alpha, and it can cycle otherwise.
class Greedy final : public ResponseLearner {
 public:
  using ResponseLearner::ResponseLearner;

 private:
  void respond(Loss& loss, Minimizer& minimizer, Out next) override;
};

/// Plays x' = inertia * x + (1 - inertia) T(x). It converges when beta <= alpha (Cheng et al.,
/// Proposition 7). With the default inertia it is also the first rule of their Theorem 6.
class Mann final : public ResponseLearner {
 public:
  explicit Mann(SetPtr over, In x0 = {}, double inertia = 0.5);

  /// The second rule of Theorem 6, inertia = ratio / (1 + ratio). In one dimension it never
  /// overshoots, and converges for any `ratio` of at least beta / alpha, however large.
  static Mann trapping(SetPtr over, double ratio, In x0 = {});

  [[nodiscard]] double inertia() const { return inertia_; }

 private:
  void respond(Loss& loss, Minimizer& minimizer, Out next) override;

  double inertia_;
};

/// After round n, plays (x_1 + n T(x)) / (n + 1). When beta <= alpha its regret grows only as the
/// logarithm of the rounds.
class Halpern final : public ResponseLearner {
 public:
  using ResponseLearner::ResponseLearner;

 private:
  void respond(Loss& loss, Minimizer& minimizer, Out next) override;
};

/// Plays the minimiser of the sum of all losses so far. Unless the losses average, its memory and
/// the time of a round grow with the rounds.
class FollowTheLeader final : public ResponseLearner {
 public:
  using ResponseLearner::ResponseLearner;

  void visit(Fields& fields) override;

 private:
  void respond(Loss& loss, Minimizer& minimizer, Out next) override;

  PastLosses past_;
};

}  // namespace poise
