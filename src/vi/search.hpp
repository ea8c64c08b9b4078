#pragma once

#include "vi/anderson.hpp"
#include "vi/prognosis.hpp"

namespace poise {

/// Reflected steps from one start, with bursts of Anderson's extrapolation in between.
///
/// A burst runs free, since its merit often has to rise before it falls. The steps then restart
/// from its best point only if that beats every earlier merit by a tenth; if not, they go on where
/// they were, for twice as long as before. So either the merit falls geometrically, or the steps
/// run undisturbed and converge as they would alone. Along a straight drift the steps also leap.
class Search final {
 public:
  /// With no `memory` there are no bursts. The evaluator must outlive this.
  Search(Evaluator& evaluator, const PointPtr& start, Index memory, bool bounded,
         std::optional<double> step = {});

  /// Makes one trial. `target` is the residual wanted.
  void advance(double target);

  /// Why this search will not converge, once that is plain.
  [[nodiscard]] std::optional<Status> failure() const { return failure_; }
  [[nodiscard]] Index trials_since_halving() const { return prognosis_.trials_since_halving(); }
  [[nodiscard]] const ReflectedSteps& steps() const { return steps_; }

  /// Saves a search that may not have begun, or loads one.
  static void visit(Fields fields, std::optional<Search>& search, Evaluator& evaluator,
                    Index memory, bool bounded);

 private:
  struct Burst {
    double step = 0;
    PointPtr last;
    PointPtr best;
    double milestone = 0;  // the merit at the last gain worth the name
    Index idle = 0;        // the points since then
  };

  void visit(Fields& fields);
  void take_step();
  PointPtr burst_start(Anderson& anderson);
  /// Adds a point to the burst, and returns whether it is worth going on.
  bool extend(Burst& burst, Anderson& anderson);
  void conclude(const Burst& burst, Anderson& anderson);

  Evaluator& evaluator_;
  ReflectedSteps steps_;
  Prognosis prognosis_;
  Index memory_;
  std::optional<Anderson> anderson_;
  std::optional<Burst> burst_;
  double record_ = infinity;
  Index pause_;  // the steps between bursts
  double look_ahead_;
  Index steps_left_ = 1;
  // Where the steps stood, and how far they had gone, halfway through the pause.
  PointPtr midway_;
  double travelled_ = 0;
  std::optional<Status> failure_;
};

}  // namespace poise
