#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "poise/core/types.hpp"

namespace poise {

/// Any whole number may name a node.
using NodeId = std::int64_t;

/// A one-way road. At a flow x it costs
///
///     free_flow_time * (1 + b * (x / capacity)^power) + toll_factor * toll
///                                                     + distance_factor * length.
struct RoadLink {
  NodeId from = 0;
  NodeId to = 0;
  double free_flow_time = 0;
  double capacity = infinity;
  double b = 0.15;
  double power = 4;
  double length = 0;
  double toll = 0;
};

struct RoadNetwork {
  /// In any order. Several may join the same two nodes.
  std::vector<RoadLink> links;
  /// Nodes that get skims, beside those that the trips name.
  std::vector<NodeId> zones = {};
  /// Nodes at which a route may start or end, but which it may not cross.
  std::vector<NodeId> no_through = {};
  double toll_factor = 0;
  double distance_factor = 0;
  /// If not empty, messages call node k by the k-th of these.
  std::vector<std::string> node_names = {};
};

/// The demand from one node to another. Entries for the same pair add up.
struct Trips {
  NodeId origin = 0;
  NodeId destination = 0;
  double demand = 0;
};

/// The most that a time, a demand or another of these numbers may be.
inline constexpr double largest_traffic_value = 1e50;

/// What is wrong with an entry, if anything is. A reader adds where it found the entry.
std::optional<std::string> fault(const RoadLink& link);
std::optional<std::string> fault(const Trips& trips);

}  // namespace poise
