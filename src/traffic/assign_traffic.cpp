#include "poise/traffic/assign_traffic.hpp"

#include "core/check.hpp"
#include "poise/core/interrupt.hpp"
#include "poise/learners/conditional_gradient.hpp"
#include "poise/solve/play.hpp"
#include "poise/traffic/route_sweep.hpp"
#include "solve/set_up.hpp"
#include "traffic/road_model.hpp"

namespace poise {
namespace {

Options solve_options(const TrafficProblem& problem, const TrafficOptions& options, double tol) {
  Options solving{options.stop, options.observer};
  if (!solving.stop.tol && !solving.stop.atol) solving.stop.tol = tol;
  if (!options.observer || !options.stop.checkpoint.empty()) return solving;
  // Unlike an observer's refusal, an `Interrupt` does not wait for a certificate, nor for a first
  // assignment to certify.
  solving.observer = [&options, &model = problem.model()](const Progress& progress) {
    if (options.observer(progress)) return true;
    const bool slow_to_load =
        progress.calls == 0 && model.pass_work(model.demand.pairs()) > (1U << 23U);
    if (!slow_to_load && !model.slow_to_search()) return false;
    throw Interrupt();  // NOLINT(bugprone-std-exception-baseclass)
  };
  return solving;
}

void by_routes(const TrafficProblem& problem, const TrafficOptions& options,
               TrafficResult& result) {
  const Routes none;
  RouteSweep method(problem, options.start != nullptr ? *options.start : none);
  static_cast<Result&>(result) =
      solve(problem, method, solve_options(problem, options, default_traffic_tol));
  // The routes are those of the last flows, which have the least objective. They take the place of
  // earlier flows with a smaller gap, unless that would lose the tolerance or a digit.
  if (Vector last = std::move(method.candidates().front().x); last != result.x) {
    if (result.status == Status::interrupted && problem.model().slow_to_search()) return;
    const Certificate certificate = problem.certify(last);
    const double enough = result.converged() ? result.tolerance : 10 * result.certificate.value;
    if (certificate.value > enough) return;
    result.x = std::move(last);
    result.certificate = certificate;
  }
  result.routes = std::move(method).routes();
}

Result by_learner(const TrafficProblem& problem, const TrafficOptions& options) {
  if (options.start != nullptr) refuse("start applies only to the method 'auto'; leave it out");
  ConditionalGradient learner(problem.set());
  Play play(problem, learner);
  return solve(problem, play, solve_options(problem, options, default_traffic_learner_tol));
}

}  // namespace

TrafficResult assign_traffic(const RoadNetwork& network, std::span<const Trips> trips,
                             const TrafficOptions& options) {
  if (options.method != "auto" && options.method != "conditional-gradient") {
    refuse("there is no method '", options.method,
           "' for traffic; use auto or conditional-gradient");
  }
  SetUp set_up;
  const Principle principle =
      options.system_optimum ? Principle::system_optimum : Principle::user_equilibrium;
  const TrafficProblem problem(network, trips, principle, options.threads);
  set_up.end();

  TrafficResult result;
  if (options.method == "auto") {
    by_routes(problem, options, result);
  } else {
    static_cast<Result&>(result) = by_learner(problem, options);
  }
  set_up.add_to(result);

  const RoadModel& model = problem.model();
  result.flows = result.x;
  result.costs = problem.costs(result.x);
  result.gap = result.certificate.value;
  result.beckmann = problem.beckmann(result.x);
  result.total_cost = careful_dot(result.flows, result.costs);
  result.demand = model.total_demand;
  result.intrazonal_demand = model.intrazonal_demand;
  for (const Slot zone : model.zones) result.zones.push_back(model.id(zone));
  return result;
}

}  // namespace poise
