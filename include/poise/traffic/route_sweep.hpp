#pragma once

#include <memory>

#include "poise/solve/method.hpp"
#include "poise/traffic/routes.hpp"
#include "poise/traffic/traffic_problem.hpp"

namespace poise {

class Passes;

/// The default method for traffic. It keeps a `Bush` for each origin. A pass finds the cheapest
/// routes, pools the origins whose routes part in the same way, and balances each pool's branches.
/// No pass raises the objective.
class RouteSweep final : public Method {
 public:
  /// The problem must outlive this. It starts from those of the `earlier` routes that the problem
  /// still allows, scaled to its demand.
  explicit RouteSweep(const TrafficProblem& problem, const Routes& earlier = {});
  ~RouteSweep() override;

  Work step(double target) override;
  [[nodiscard]] std::vector<Candidate> candidates() const override;
  void visit(Fields& fields) override;

  /// Gives up the routes of its candidate. There are none until it has loaded all the demand.
  [[nodiscard]] std::optional<Routes> routes() &&;

 private:
  struct Rehearsal;

  const TrafficProblem& problem_;
  std::unique_ptr<Passes> passes_;
  std::unique_ptr<Rehearsal> rehearsal_;
};

}  // namespace poise
