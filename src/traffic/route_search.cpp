#include "traffic/route_search.hpp"

#include <algorithm>

#include "core/dispatch.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

SearchKernels::Edges edges_of(const Hierarchy& hierarchy) {
  return {hierarchy.up.first.data(), hierarchy.up.items.data(), hierarchy.lower.data(),
          hierarchy.below.first.data(), hierarchy.below.items.data()};
}

constexpr PerOrigin unreached = [] {
  PerOrigin distances{};
  distances.lane.fill(infinity);
  return distances;
}();

}  // namespace

void Shortcuts::price(In link_costs) {
  cost_.assign(2 * hierarchy_.edges(), infinity);
  for (Index link = 0; link < link_costs.size(); ++link) {
    const Slot arc = hierarchy_.arc_of_link[link];
    if (arc != no_slot) cost_[arc] = std::min(cost_[arc], link_costs[link]);
  }
  std::vector<Slot> scratch(hierarchy_.up.size());
  Index start = 0;
  for (const Index stop : hierarchy_.pricing_stops) {
    if (start > 0) heed_interrupt();
    kernels<SearchKernels>().shorten(edges_of(hierarchy_), {start, stop - start}, cost_.data(),
                                     scratch.data());
    start = stop;
  }
}

RouteSearch::RouteSearch(const Shortcuts& shortcuts)
    : hierarchy_(shortcuts.hierarchy_),
      shortcuts_(shortcuts),
      distance_(hierarchy_.up.size(), unreached),
      reached_(distance_.size()) {
  for (const Slot vertex : hierarchy_.core) reached_[vertex] = 1;
}

// Every higher neighbour of a vertex that was taken out is met by climbing to the lowest each time.
void RouteSearch::reach_from(Slot vertex) {
  while (!reached_[vertex]) {
    reached_[vertex] = 1;
    distance_[vertex] = unreached;
    ascent_.push_back(vertex);
    const Slots above = hierarchy_.up[vertex];
    if (vertex < hierarchy_.terminals) {
      for (const Slot other : above) reach_from(other);
    } else if (!above.empty()) {
      vertex = above.front();
    }
  }
}

Choices RouteSearch::cheapest(Slot vertex, Slots tails, Slots links, In link_costs) const {
  return kernels<SearchKernels>().choose(distance_.data(), vertex, tails.data(), links,
                                         link_costs.data());
}

void RouteSearch::run(Slots origins) {
  for (const Slot vertex : ascent_) {
    reached_[vertex] = 0;
    distance_[vertex] = unreached;
  }
  ascent_.clear();
  for (const Slot vertex : hierarchy_.core) distance_[vertex] = unreached;
  for (Index lane = 0; lane < origins.size(); ++lane) {
    const Slot source = hierarchy_.source[origins[lane]];
    reach_from(source);
    distance_[source].lane[lane] = 0;
  }
  std::ranges::sort(ascent_);

  const auto& [shorten, climb, descend, choose] = kernels<SearchKernels>();
  const SearchKernels::Edges edges = edges_of(hierarchy_);
  const double* const cost = shortcuts_.cost_.data();
  climb(edges, cost, ascent_, distance_.data());
  for (bool falling = true; falling;) {
    climb(edges, cost, hierarchy_.core, distance_.data());
    falling = descend(edges, cost, hierarchy_.core, reached_.data(), distance_.data());
  }
  descend(edges, cost, hierarchy_.descent, reached_.data(), distance_.data());
}

}  // namespace poise
