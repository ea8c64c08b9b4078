#pragma once

#include "vi/search.hpp"

namespace poise {

/// A search in coordinates u = x / scales, chosen so that F is about as steep in each. It is for
/// problems on which no one step suits all coordinates: mixed units, or a logarithm near 0.
///
/// A few random probes give the length of each row of F's Jacobian, and the flat rows are scaled up
/// (Ruiz's equilibration, without a matrix). The probes are repeated as the search moves on.
class RescaledSearch final {
 public:
  /// Every evaluation goes through `outer`, which with the problem must outlive this.
  RescaledSearch(const OperatorProblem& problem, Evaluator& outer, Index memory, bool bounded);

  /// Starts where the steps of another search stand.
  void start_at(const ReflectedSteps& steps);
  /// Makes one trial, or one round of probes.
  void advance(double target);

  /// False until it is started, and again if the probes find the coordinates alike.
  [[nodiscard]] bool active() const { return !base_.empty(); }
  /// The calls since its natural residual last fell by half.
  [[nodiscard]] Index calls_since_halving() const { return idle_; }

  void visit(Fields& fields);

 private:
  OperatorProblem scaled_problem();
  void remember(const ReflectedSteps& steps);
  void survey_slopes();
  Vector row_lengths(const Point& base);
  bool equalise(const Point& base, In lengths);

  Evaluator& outer_;
  DiagonalProx prox_;
  Index memory_;
  bool bounded_;
  Vector scales_;
  Vector steps_;
  OperatorProblem problem_;
  Evaluator evaluator_;
  std::optional<Search> search_;

  // Where the next probes are made, as an x, and how far they move each u.
  Vector base_;
  double move_ = 0;
  Index rounds_ = 0;  // of probes that have changed the scales, in a row
  Index epoch_ = 0;
  Index trials_left_ = 0;
  double halved_ = infinity;
  Index idle_ = 0;
};

}  // namespace poise
