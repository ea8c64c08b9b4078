#pragma once

#include "control/refit_loop.hpp"
#include "control/worlds.hpp"

namespace poise {

/// The imitation bifunction in one world. It keeps what it measured at every query. It takes and
/// gives weights in its `units`, and reports them as they are.
class ImitationLoss final : public Refit {
 public:
  /// The world must outlive this. `earlier_queries` went to the expert before it.
  ImitationLoss(ImitationWorld& world, WeightUnits units, double mixing, Index earlier_queries)
      : world_(world),
        units_(std::move(units)),
        mixing_(mixing),
        earlier_queries_(earlier_queries) {}

  /// Round 0 is a certificate's: the expert takes no part, and the regret is not charged.
  void query(In x, Index round) override;
  double value(In y) override { return objective().value(weights_of(y)); }
  void gradient(In y, Out g) override;
  bool best_response(Out y) override;
  [[nodiscard]] In summary() const override { return objective().summary(); }
  void restore(In summary) override;
  [[nodiscard]] bool averages() const override { return true; }

  [[nodiscard]] In refitted() const override { return fitted_; }
  [[nodiscard]] In suggestion() const override { return suggestion_; }
  /// From now on, a round that gains is followed by the world's rehearsals, which seek the
  /// equilibrium to the clock's tolerance. The clock must outlive this.
  void rehearse_for(const RefitClock& clock) { clock_ = &clock; }
  [[nodiscard]] Certificate grade(In x) const override;
  /// For an exact world.
  void visit(Fields& fields) override;

  [[nodiscard]] Objective& objective() const { return world_.objective(); }
  [[nodiscard]] const WeightUnits& units() const { return units_; }
  /// The objective's, in those units.
  [[nodiscard]] Vector curvature() const;
  /// The last query's point.
  [[nodiscard]] In x() const { return x_; }
  [[nodiscard]] Index expert_queries() const { return earlier_queries_ + world_.expert_queries(); }

  /// Turns `result.x` and `result.last` into weights. Fills in the rounds, the regret, and what was
  /// measured of `result.x`.
  void report_to(ImitationResult& result) const;

 private:
  struct Measurement {
    ImitationRound round;
    std::optional<SamplingError> error;
    bool charged = false;
    double certificate = infinity;
  };

  [[nodiscard]] Vector weights_of(In y) const;
  /// Where the rehearsals lead from the last query; empty if they gain little.
  [[nodiscard]] Vector rehearse(double residual);
  [[nodiscard]] Estimate dynamic_regret() const;

  ImitationWorld& world_;
  WeightUnits units_;
  double mixing_;
  Index earlier_queries_;
  Index rounds_ = 0;
  Vector x_;
  Vector fitted_;
  const RefitClock* clock_ = nullptr;
  Vector suggestion_;
  bool restored_ = true;
  std::vector<Measurement> measured_;
};

}  // namespace poise
