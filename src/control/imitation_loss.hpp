#pragma once

#include "control/refit_loop.hpp"
#include "control/worlds.hpp"

namespace poise {

/// The imitation bifunction in one world. It keeps what it measured at every query.
class ImitationLoss final : public Refit {
 public:
  /// The world must outlive this. `earlier_queries` went to the expert before it.
  ImitationLoss(ImitationWorld& world, double mixing, Index earlier_queries)
      : world_(world), mixing_(mixing), earlier_queries_(earlier_queries) {}

  /// Round 0 is a certificate's: the expert takes no part, and the regret is not charged.
  void query(In x, Index round) override;
  double value(In y) override { return objective().value(y); }
  void gradient(In y, Out g) override { objective().gradient(y, g); }
  bool best_response(Out y) override;
  [[nodiscard]] In summary() const override { return objective().summary(); }
  void restore(In summary) override;
  [[nodiscard]] bool averages() const override { return true; }

  [[nodiscard]] In refitted() const override { return fitted_; }
  [[nodiscard]] Certificate grade(In x) const override;

  [[nodiscard]] Objective& objective() const { return world_.objective(); }
  /// The last query's weights.
  [[nodiscard]] In x() const { return measured_.back().round.weights; }
  [[nodiscard]] Index expert_queries() const { return earlier_queries_ + world_.expert_queries(); }

  /// Fills in the rounds, the regret, and what was measured of `result.x`.
  void report_to(ImitationResult& result) const;

 private:
  struct Measurement {
    ImitationRound round;
    std::optional<SamplingError> error;
    bool charged = false;
    double certificate = infinity;
  };

  [[nodiscard]] SampleEstimate dynamic_regret() const;

  ImitationWorld& world_;
  double mixing_;
  Index earlier_queries_;
  Index rounds_ = 0;
  Vector fitted_;
  bool restored_ = true;
  std::vector<Measurement> measured_;
};

}  // namespace poise
