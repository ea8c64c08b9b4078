#pragma once

#include "poise/core/stateful.hpp"
#include "poise/forecast/forecast_loss.hpp"
#include "poise/learners/expert_rule.hpp"
#include "poise/solve/solve.hpp"

namespace poise {

/// The mean loss over the rounds that had a target and a forecast; empty if there were none.
struct Score {
  Index rounds = 0;
  std::optional<double> loss;
  /// The rows that were forecast: all, unless the run `stopped` short.
  Index rows = 0;
  std::optional<Status> stopped;
};

/// Forecasts with a weighted mean of experts' forecasts, and learns the weights from the targets.
/// It learns from the loss's gradient, so it competes with every fixed mix, not only every expert.
class Combiner final : public Stateful {
 public:
  explicit Combiner(Index experts, ForecastLoss loss = ForecastLoss(), ExpertOptions options = {});

  [[nodiscard]] Index experts() const { return weights_.size(); }
  [[nodiscard]] const ForecastLoss& loss() const { return loss_; }
  [[nodiscard]] const ExpertOptions& options() const { return options_; }

  /// The combination of one round's forecasts; NaN if all are. It learns nothing.
  double ask(In forecasts);
  /// Learns from one round, unless its target or all its forecasts are NaN.
  void tell(In forecasts, double target);

  /// Asks and tells for each row, so that a row's prediction and weights use only the rows before
  /// it. `weights` has the shape of the forecasts. A bad table is refused before anything is
  /// learnt. The observer is shown the rows done as its calls.
  Score run(const ForecastTable& table, Out predictions, Out weights, const Observer& observer = {},
            double max_seconds = infinity);

  /// The weights of a next round in which every expert is awake.
  [[nodiscard]] Vector weights();

  void visit(Fields& fields) override { rule_->visit(fields, ""); }

 private:
  double play(In forecasts, double target);

  ForecastLoss loss_;
  ExpertOptions options_;
  std::unique_ptr<ExpertRule> rule_;
  Vector weights_;
};

}  // namespace poise
