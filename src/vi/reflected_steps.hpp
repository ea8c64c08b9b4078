#pragma once

#include "vi/evaluator.hpp"

namespace poise {

/// The optimistic, or forward-reflected-backward, method with a line search (Malitsky and Tam,
/// 2020): x' = prox(x - s F(x) - s_before (F(x) - F(x_before))). It converges whenever F is
/// monotone and locally Lipschitz, for one evaluation of F a step.
///
/// It restarts from the mean of its points when that halves the merit, which makes the convergence
/// linear where the points would spiral in slowly, as they do in a game.
class ReflectedSteps final {
 public:
  /// The evaluator must outlive this. `start` needs no w; unless a `step` is given, the first is a
  /// short one that measures F's slope.
  ReflectedSteps(Evaluator& evaluator, PointPtr start, std::optional<double> step);

  /// Tries one step, and returns whether `point` has moved on.
  bool advance();
  /// Goes on from another point, with the same step size.
  void restart_at(PointPtr point);

  [[nodiscard]] const PointPtr& point() const { return point_; }
  [[nodiscard]] double step() const { return step_; }
  /// The length of the path that the steps have taken.
  [[nodiscard]] double travelled() const { return travelled_; }
  /// Whether what last held the step back was a value that is not finite, and not F's slope.
  [[nodiscard]] bool blocked() const { return blocked_; }
  /// Whether the steps have met a place where F is not monotone.
  [[nodiscard]] bool repelled() const { return repelled_; }

  void visit(Fields& fields);

 private:
  void add_to_mean();
  void try_mean();

  Evaluator& evaluator_;
  PointPtr point_;
  PointPtr before_;  // null after a restart
  double step_;
  double step_before_ = 0;
  bool measured_;
  bool blocked_ = false;
  bool repelled_ = false;
  double travelled_ = 0;

  Vector mean_;
  double mean_weight_ = 0;
  Index mean_count_ = 0;
  double anchor_ = infinity;  // the merit when the mean was begun
};

}  // namespace poise
