#pragma once

#include <string_view>

#include "poise/traffic/road_network.hpp"

namespace poise {

struct TrafficExample {
  RoadNetwork network;
  std::vector<Trips> trips;
};

/// "braess" is Braess's paradox: 4000 trips take 80 minutes each, and would take 70 without the
/// last link. "river-town" has six zones, and a grid of streets that three bridges join.
std::vector<std::string_view> built_in_networks();

/// Empty if there is none of that name.
std::optional<TrafficExample> built_in_network(std::string_view name);

}  // namespace poise
