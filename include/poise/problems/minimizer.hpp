#pragma once

#include "poise/problems/problem.hpp"

namespace poise {

/// How far a computed best response may be from the true one.
struct Accuracy {
  /// In loss.
  double error = 0;
  /// In distance; infinite unless the loss is known to be strongly convex.
  double distance = 0;
  /// If false, those two are estimates.
  bool proved = true;
  /// The loss falls without end, so there is no best response.
  bool unbounded = false;
};

/// Finds best responses: it asks the loss, and failing that runs an inner solve, which allocates
/// nothing.
///
/// The inner solve is projected gradient descent with Barzilai-Borwein steps. Whenever those stop
/// making progress it changes to Malitsky and Mishchenko's adaptive steps, which converge on any
/// smooth convex loss. If that fails too, as at a kink, subgradient steps of shrinking length look
/// for the least value. The loss is only evaluated on the set.
class Minimizer final {
 public:
  explicit Minimizer(SetPtr set, const Traits& traits = {});

  /// `y` is a point of the set, where the inner solve starts, and becomes the best response.
  Accuracy minimize(Loss& loss, Out y);

  /// The same for a caller that needs the point: refuses a loss with no minimum.
  void respond(Loss& loss, Out y);

 private:
  struct Iterate {
    Vector y;
    Vector gradient;
  };

  /// Steps from `now_`, and returns the norm of a subgradient, on the set, at the new point.
  double descend(Loss& loss, bool cautious);
  /// Moves `y` to the lowest point that it finds, and returns how much lower that is.
  double search(Loss& loss, Out y);
  [[nodiscard]] Accuracy accuracy(In y, double slope, bool converged);

  SetPtr set_;
  double alpha_;
  bool exact_gradients_;
  double first_step_;
  Iterate now_;
  Iterate next_;
  Vector start_;
  Vector best_gradient_;
  Vector scratch_;
  double step_ = 0;
  double growth_ = 1;
  double rounding_ = 0;
};

/// The error for a loss that has no minimum.
[[noreturn]] void refuse_unbounded();

}  // namespace poise
