#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "poise/traffic/road_network.hpp"

namespace poise {

/// The flows of the trips from one origin. They form no cycle, and at most nodes they arrive by a
/// single link, so this is far smaller than a list of the routes.
struct Bush {
  struct Arrival {
    NodeId destination = 0;
    double demand = 0;
  };

  NodeId origin = 0;
  /// Positions in the network's links. Those into one node stand together, from the least flow to
  /// the most, and before any that leave it.
  std::vector<std::uint32_t> links = {};
  Vector flows = {};
  std::vector<Arrival> arrivals = {};
};

struct Route {
  NodeId destination = 0;
  double flow = 0;
  /// In the order of travel.
  std::vector<std::uint32_t> links = {};
};

/// Route flows that add up to link flows. At an equilibrium many different ones do.
struct Routes {
  /// One for each origin, in rising order.
  std::vector<Bush> bushes;
  /// The two nodes of each link, by which a changed network can tell its links in these bushes.
  std::vector<std::pair<NodeId, NodeId>> link_ends;

  /// Takes one of the bushes apart into few routes, in the order of its arrivals.
  [[nodiscard]] std::vector<Route> of(const Bush& bush) const;
};

}  // namespace poise
