#pragma once

#include <optional>

#include "poise/solve/status.hpp"
#include "vi/reflected_steps.hpp"

namespace poise {

/// Watches a search, and says why it will not converge once that is plain. This is a judgement from
/// the points seen: it proves nothing about the problem.
class Prognosis final {
 public:
  Prognosis(const Point& start, bool bounded);

  /// Takes note of a point that the search has moved to.
  void observe(const Point& point);

  /// Called once for each trial of the search. A point beyond `target / epsilon` is too large to
  /// certify.
  std::optional<Status> verdict(const ReflectedSteps& steps, double target);

  /// The trials since the merit last fell by half.
  [[nodiscard]] Index trials_since_halving() const { return trials_ - halved_at_; }

  void visit(Fields fields, Evaluator& evaluator);

 private:
  std::optional<Status> review_path(const ReflectedSteps& steps);

  double start_size_;
  bool bounded_;
  Index trials_ = 0;
  double record_ = infinity;
  double record_rounding_ = 0;
  Index record_at_ = 0;
  double halved_ = infinity;
  Index halved_at_ = 0;

  // Where the steps stood at the last review. Reviews come at doubling intervals with no record.
  PointPtr landmark_;
  double travelled_ = 0;
  Index next_review_ = 0;
};

}  // namespace poise
