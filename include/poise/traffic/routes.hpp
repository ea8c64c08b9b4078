#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "poise/traffic/road_network.hpp"

namespace poise {

struct Route {
  NodeId destination = 0;
  double flow = 0;
  /// Where its links lie in those of its `RoutesFrom`.
  std::uint32_t start = 0;
  std::uint32_t size = 0;
};

/// The routes in use from one origin. Those to one destination stand together.
struct RoutesFrom {
  NodeId origin = 0;
  std::vector<Route> routes = {};
  /// Positions in the network's links. Some stretches may belong to no route.
  std::vector<std::uint32_t> links = {};

  /// In the order of travel.
  [[nodiscard]] std::span<const std::uint32_t> links_of(const Route& route) const {
    return {links.data() + route.start, route.size};
  }
};

/// Route flows that add up to link flows. At an equilibrium many different ones do.
struct Routes {
  std::vector<RoutesFrom> origins;
  /// The two nodes of each link, by which a changed network can tell its links in these routes.
  std::vector<std::pair<NodeId, NodeId>> link_ends;
};

}  // namespace poise
