#pragma once

#include "poise/solve/method.hpp"
#include "traffic/balancer.hpp"
#include "traffic/loading.hpp"

namespace poise {

/// Brings some demand to equilibrium, in short steps. Until a pass ends it changes nothing that is
/// saved, so a resumed run just does it again.
class Passes final {
 public:
  /// The model and the demand must outlive this.
  Passes(const RoadModel& model, const Demand& demand);

  /// Must come before the first step. The bushes may be empty, or carry other demand.
  void start_from(RouteBook book, Index waves);

  Work step(double target);

  /// Whether the bushes carry the demand yet.
  [[nodiscard]] bool loaded() const { return phase_ != Phase::load; }
  [[nodiscard]] Vector flows() { return summed_ ? flows_ : router_.link_flows({}); }
  [[nodiscard]] RouteBook& book() { return router_.book(); }

  /// For the model's own demand. Nothing is saved until that is loaded.
  void visit(Fields& fields);

 private:
  enum class Phase : std::uint8_t { load, survey, pool, balance, reroute };

  /// Fractions of the cost of all trips on the cheapest routes, which is `least`.
  struct Pass {
    double least = 0;
    double gap = 0;
    double imbalance = 0;

    [[nodiscard]] double fraction(double excess) const { return excess > 0 ? excess / least : 0; }
  };

  bool load();
  bool survey(double target);
  bool balance(double target);
  void reroute();
  void sum_flows();
  Work end_pass(bool polished);

  const RoadModel& model_;
  const Demand& demand_;
  const bool concave_;
  Router router_;

  Vector flows_;
  Vector costs_;
  bool summed_ = true;
  bool certified_ = false;  // these very flows have been, so they are not good enough
  double gap_ = infinity;
  double least_gap_ = infinity;
  double objective_ = infinity;
  Index idle_passes_ = 0;
  Index patience_ = 1;

  Phase phase_ = Phase::load;
  Pass pass_;
  std::unique_ptr<Loading> loading_;
  std::unique_ptr<Balancer> balancer_;
};

}  // namespace poise
