// Random networks, and a check of an assignment that shares no code with the library.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <set>

#include "poise/traffic/assign_traffic.hpp"
#include "poise/traffic/built_in.hpp"
#include "support.hpp"

namespace poise::test {

struct RandomRoads {
  unsigned seed = 0;
  int nodes = 30;
  int more_links = 70;
  int zones = 10;
  double demand = 10;
  Vector powers{4};
  /// The share of links that cost nothing.
  double free = 0;
  bool closed_zones = false;

  /// A ring that holds all nodes but the zones, and links at random, some parallel and some loops.
  [[nodiscard]] TrafficExample build() const {
    std::mt19937 random(seed);
    const auto below = [&](int count) {
      return static_cast<int>(random() % static_cast<unsigned>(count));
    };
    const auto uniform = [&] { return below(1'000'000) / 1e6; };
    const auto id = [](int node) { return NodeId{node} * 1'000'000'007 % 1009 - 500; };
    TrafficExample example;
    const auto join = [&](int from, int to) {
      example.network.links.push_back({id(from), id(to), uniform() < free ? 0 : 1 + 9 * uniform(),
                                       5 + 20 * uniform(), 0.5 * below(3),
                                       powers[random() % powers.size()]});
    };
    const int others = nodes - zones;
    for (int k = 0; k < others; ++k) join(zones + k, zones + (k + 1) % others);
    for (int k = 0; k < more_links; ++k) {
      const int from = below(nodes);
      join(from, below(nodes));
    }
    for (int zone = 0; zone < zones; ++zone) {
      join(zone, zones + below(others));
      join(zones + below(others), zone);
      if (closed_zones) example.network.no_through.push_back(id(zone));
      for (int to = 0; to < zones; ++to)
        example.trips.push_back({id(zone), id(to), demand * below(3) * uniform()});
    }
    return example;
  }
};

inline Vector plain_costs(const RoadNetwork& network, In flows, bool marginal = false) {
  Vector costs;
  for (const RoadLink& link : network.links) {
    const double delay = link.b * std::pow(flows[costs.size()] / link.capacity, link.power);
    costs.push_back(link.free_flow_time * (1 + delay * (marginal ? 1 + link.power : 1)) +
                    network.toll_factor * link.toll + network.distance_factor * link.length);
  }
  return costs;
}

/// By Bellman and Ford's method. A node that cannot be reached is left out.
inline std::map<NodeId, double> plain_distances(const RoadNetwork& network, In costs,
                                                NodeId origin) {
  const std::set<NodeId> closed(network.no_through.begin(), network.no_through.end());
  std::map<NodeId, double> distances{{origin, 0}};
  for (bool falling = true; falling;) {
    falling = false;
    for (Index k = 0; k < costs.size(); ++k) {
      const RoadLink& link = network.links[k];
      const auto tail = distances.find(link.from);
      if (tail == distances.end() || (link.from != origin && closed.contains(link.from))) continue;
      double& known = distances.try_emplace(link.to, infinity).first->second;
      falling |= tail->second + costs[k] < known;
      known = std::min(known, tail->second + costs[k]);
    }
  }
  return distances;
}

inline double plain_gap(const TrafficExample& example, In flows, bool marginal = false) {
  const Vector costs = plain_costs(example.network, flows, marginal);
  long double paid = 0;
  long double least = 0;
  for (Index k = 0; k < costs.size(); ++k) paid += flows[k] * costs[k];
  std::map<NodeId, std::map<NodeId, double>> distances;
  for (const auto& [origin, destination, demand] : example.trips) {
    if (!distances.contains(origin))
      distances[origin] = plain_distances(example.network, costs, origin);
    if (demand > 0) least += demand * distances[origin].at(destination);
  }
  return paid == least ? 0 : static_cast<double>(paid / least - 1);
}

/// Each route is a path that crosses no closed node. They carry the demand, and make the link
/// flows.
inline void expect_sound_routes(const TrafficExample& example, const TrafficResult& result) {
  const auto& [network, trips] = example;
  Vector flows(network.links.size());
  std::map<std::pair<NodeId, NodeId>, double> carried;
  const Routes& routes = result.routes.value();
  for (const Bush& from : routes.bushes) {
    for (const Route& route : routes.of(from)) {
      std::set<NodeId> seen{from.origin};
      NodeId node = from.origin;
      for (const Index link : route.links) {
        ASSERT_EQ(network.links[link].from, node);
        EXPECT_TRUE(node == from.origin || std::ranges::count(network.no_through, node) == 0);
        node = network.links[link].to;
        EXPECT_TRUE(seen.insert(node).second);
        flows[link] += route.flow;
      }
      EXPECT_EQ(node, route.destination);
      EXPECT_GT(route.flow, 0);
      carried[{from.origin, node}] += route.flow;
    }
  }
  for (const auto& [origin, destination, demand] : trips) {
    if (origin == destination) continue;
    EXPECT_NEAR((carried[{origin, destination}]), demand, 1e-14 * demand);
  }
  for (Index k = 0; k < flows.size(); ++k) EXPECT_NEAR(flows[k], result.flows[k], 1e-13 * flows[k]);
}

inline void expect_equilibrium(const TrafficExample& example, TrafficOptions options = {}) {
  options.stop = {.tol = 1e-12, .max_seconds = 60};
  const TrafficResult result = assign_traffic(example.network, example.trips, options);
  ASSERT_TRUE(result.converged()) << result.summary();
  const bool marginal = options.system_optimum;
  EXPECT_NEAR(plain_gap(example, result.flows, marginal), result.gap, 1e-14);
  expect_sound_routes(example, result);
}

}  // namespace poise::test
