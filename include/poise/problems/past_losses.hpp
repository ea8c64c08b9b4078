#pragma once

#include "poise/core/state.hpp"
#include "poise/problems/minimizer.hpp"

namespace poise {

/// The weighted mean of one problem's past losses. It takes constant memory if they average, and
/// otherwise one summary for each.
class PastLosses final {
 public:
  void add(const Loss& loss, double weight = 1);

  struct Minimum {
    double value;
    Accuracy accuracy;
  };

  /// Moves `y`, a point of the set, to the minimiser of the mean, and gives the mean's value there.
  /// `loss` is any loss of the problem. It stands in for the past ones, and is then restored.
  Minimum minimize(Loss& loss, Minimizer& minimizer, Out y);

  /// Takes back the last `add`.
  void undo();

  [[nodiscard]] double weight() const { return weight_; }
  /// Whether the past losses are of this one's kind.
  [[nodiscard]] bool fit(const Loss& loss) const;
  void visit(Fields& fields);

 private:
  Vector summaries_;  // one after another, or their weighted sum
  Vector weights_;    // empty if they are summed
  double weight_ = 0;

  Vector sum_before_;
  double weight_before_ = 0;
  Vector present_;
  Vector scratch_;
};

}  // namespace poise
