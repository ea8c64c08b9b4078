#include "poise/traffic/built_in.hpp"

#include <array>

namespace poise {
namespace {

TrafficExample braess() {
  const auto fixed = [](NodeId from, NodeId to, double time) {
    return RoadLink{from, to, time, infinity, 0};
  };
  // These take 10 minutes, and 3 more for each 400 trips.
  const auto narrow = [](NodeId from, NodeId to) { return RoadLink{from, to, 10, 4000, 3, 1}; };
  return {{{narrow(1, 3), fixed(3, 2, 45), fixed(1, 4, 45), narrow(4, 2), fixed(3, 4, 0)}},
          {{1, 2, 4000}}};
}

// Crossing 10 * row + column, in four rows and six columns. The river runs between columns 3 and 4.
TrafficExample river_town() {
  TrafficExample town;
  const auto street = [&](NodeId a, NodeId b, double time, double capacity, double toll = 0) {
    town.network.links.push_back({a, b, time, capacity, 0.15, 4, time / 2, toll});
    town.network.links.push_back({b, a, time, capacity, 0.15, 4, time / 2, toll});
  };
  for (const NodeId row : {10, 20, 30, 40}) {
    const bool avenue = row == 20;
    for (const NodeId column : {1, 2, 4, 5})
      street(row + column, row + column + 1, avenue ? 2 : 3, avenue ? 1500 : 800);
  }
  for (NodeId column = 1; column <= 6; ++column) {
    const bool quay = column == 3 || column == 4;
    for (const NodeId row : {10, 20, 30})
      street(row + column, row + 10 + column, 2.5, quay ? 1400 : 800);
  }
  street(13, 14, 4, 700);
  street(23, 24, 3, 1200, 2);
  street(43, 44, 5, 900);

  constexpr std::array<NodeId, 6> crossings{11, 41, 22, 25, 16, 46};
  constexpr std::array homes{30, 40, 20, 10, 25, 35};
  constexpr std::array jobs{3, 4, 12, 25, 6, 10};
  for (Index from = 0; from < crossings.size(); ++from) {
    const auto zone = static_cast<NodeId>(from + 1);
    street(zone, crossings[from], 1, infinity);
    town.network.no_through.push_back(zone);
    for (Index to = 0; to < crossings.size(); ++to) {
      if (to != from)
        town.trips.push_back({zone, static_cast<NodeId>(to + 1), 1.0 * homes[from] * jobs[to]});
    }
  }
  return town;
}

}  // namespace

std::vector<std::string_view> built_in_networks() { return {"braess", "river-town"}; }

std::optional<TrafficExample> built_in_network(std::string_view name) {
  if (name == "braess") return braess();
  if (name == "river-town") return river_town();
  return std::nullopt;
}

}  // namespace poise
