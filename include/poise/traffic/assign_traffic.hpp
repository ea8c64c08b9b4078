#pragma once

#include <string>

#include "poise/solve/solve.hpp"
#include "poise/traffic/routes.hpp"
#include "poise/traffic/traffic_problem.hpp"

namespace poise {

/// The default `tol`, which bounds the relative gap, and that for the conditional gradient learner.
inline constexpr double default_traffic_tol = 1e-10;
inline constexpr double default_traffic_learner_tol = 1e-4;

struct TrafficOptions {
  /// Make the total cost least, in place of each trip's own.
  bool system_optimum = false;
  /// "auto" for `RouteSweep`, or "conditional-gradient" for that learner.
  std::string method = "auto";
  /// The routes of an earlier result. Its network and demand may have been different.
  const Routes* start = nullptr;
  /// 0 means all processors. Results do not depend on it.
  int threads = 0;
  StopRule stop = {};
  Observer observer = {};
};

struct TrafficResult : Result {
  /// For each link, in the network's order: its flow, which is also `x`, and what a trip pays on
  /// it.
  Vector flows;
  Vector costs;
  /// The certificate's value; see `TrafficProblem::certify`. After an interrupt on a network
  /// that is slow to search, it is the method's estimate, and the certificate says so.
  double gap = 0;
  /// The sum over links of the integral of the cost. A user equilibrium makes it least.
  double beckmann = 0;
  /// What all trips pay. A system optimum makes it least.
  double total_cost = 0;
  /// The trips on the network, and those that end where they start and so use no link.
  double demand = 0;
  double intrazonal_demand = 0;
  /// The network's zones, and the nodes that the trips name, in rising order. See `skims`.
  std::vector<NodeId> zones;
  /// Empty if a learner played, and possibly if the run stopped short.
  std::optional<Routes> routes;
};

/// Finds the flows at which no trip can lower its cost by changing its route. On a large network,
/// an observer that stops the first pass makes this throw an `Interrupt`.
TrafficResult assign_traffic(const RoadNetwork& network, std::span<const Trips> trips,
                             const TrafficOptions& options = {});

}  // namespace poise
