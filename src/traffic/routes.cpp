#include "poise/traffic/routes.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "traffic/merge.hpp"

namespace poise {
namespace {

// A bush's nodes, numbered in its order from the origin, which is 0.
struct Outline {
  Outline(const Bush& bush, std::span<const std::pair<NodeId, NodeId>> link_ends) {
    nodes.add(static_cast<std::uint64_t>(bush.origin));
    require(bush.flows.size() == bush.links.size() &&
            std::ranges::all_of(bush.flows, [](double flow) { return flow > 0; }));
    for (const Slot link : bush.links) {
      require(link < link_ends.size());
      tails.push_back(number(link_ends[link].first));
      const Slot head = nodes.add(static_cast<std::uint64_t>(link_ends[link].second));
      require(head + 1 == nodes.size() && tails.back() < head);
      ends.resize(nodes.size());
      ends.back() = to_slot(tails.size());
    }
  }

  [[nodiscard]] Slot number(NodeId node) const {
    const Slot found = nodes.find(static_cast<std::uint64_t>(node));
    require(found != no_slot);
    return found;
  }

  static void require(bool sound) {
    if (!sound) refuse("the routes are damaged: their links do not lead on from their origin");
  }

  Numbering nodes;
  /// The node that each link leaves, and where the links into each node end.
  std::vector<Slot> tails;
  std::vector<Slot> ends{0};
};

}  // namespace

std::vector<Route> Routes::of(const Bush& bush) const {
  const Outline outline(bush, link_ends);
  Vector left = bush.flows;
  std::vector<Route> routes;
  // Routes are traced backwards. Each of these has got to a node, with so many links behind it.
  struct Trace {
    Slot position;
    Index length;
    double flow;
  };
  std::vector<Trace> traces;
  std::vector<Slot> links;
  for (const auto& [destination, demand] : bush.arrivals) {
    const auto enter = [&](Slot node, double flow) {
      draw_from_merge(bush.flows, left, outline.ends[node - 1], outline.ends[node] - 1, flow,
                      [&](Slot k, double part) { traces.push_back({k, links.size(), part}); });
    };
    links.clear();
    Outline::require(outline.number(destination) > 0 && demand > 0);
    for (enter(outline.number(destination), demand); !traces.empty();) {
      const auto [position, length, flow] = traces.back();
      traces.pop_back();
      links.resize(length);
      links.push_back(bush.links[position]);
      if (outline.tails[position] > 0) {
        enter(outline.tails[position], flow);
      } else {
        routes.push_back({destination, flow, {links.rbegin(), links.rend()}});
      }
    }
  }
  return routes;
}

}  // namespace poise
