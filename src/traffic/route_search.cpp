#include "traffic/route_search.hpp"

#include <algorithm>
#include <cstring>

#include "core/dispatch.hpp"

namespace poise {
namespace {

SearchKernels::Edges edges_of(const Hierarchy& hierarchy) {
  return {hierarchy.up.first.data(), hierarchy.up.items.data(), hierarchy.tails.data()};
}

// Links are copied this many at a time, into room that is left for any too many.
constexpr Index chunk = 8;

constexpr PerOrigin<double> unreached = [] {
  PerOrigin<double> distances{};
  distances.lane.fill(infinity);
  return distances;
}();

}  // namespace

void Shortcuts::price(In link_costs) {
  cost_.assign(2 * hierarchy_.edges(), infinity);
  way_.resize(cost_.size());
  for (Index link = 0; link < link_costs.size(); ++link) {
    const Slot arc = hierarchy_.arc_of_link[link];
    if (arc == no_slot || link_costs[link] >= cost_[arc]) continue;
    cost_[arc] = link_costs[link];
    way_[arc] = -1 - static_cast<std::int64_t>(link);
  }
  std::vector<Slot> scratch(hierarchy_.up.size());
  kernels<SearchKernels>().shorten(edges_of(hierarchy_), hierarchy_.below.first,
                                   hierarchy_.below.items.data(), cost_.data(), way_.data(),
                                   scratch.data());
  ++pricings_;
}

std::pair<Slot, Slot> Shortcuts::halves(Slot arc) const {
  const auto way = static_cast<std::uint64_t>(way_[arc]);
  const auto to_lower = static_cast<Slot>(way >> 32U);
  const auto to_upper = static_cast<Slot>(way);
  return arc % 2 == 0 ? std::pair(2 * to_lower + 1, 2 * to_upper)
                      : std::pair(2 * to_upper + 1, 2 * to_lower);
}

void Shortcuts::unpack(Slot arc, std::vector<Slot>& links, std::vector<Slot>& stack) const {
  for (stack.assign(1, arc); !stack.empty();) {
    arc = stack.back();
    stack.pop_back();
    while (way_[arc] >= 0) {
      const auto [first, second] = halves(arc);
      stack.push_back(second);
      arc = first;
    }
    links.push_back(static_cast<Slot>(-1 - way_[arc]));
  }
}

void Shortcuts::unload(Out arc_flows, Out link_flows) const {
  std::ranges::fill(link_flows, 0);
  for (Slot arc = to_slot(arc_flows.size()); arc-- > 0;) {
    if (arc_flows[arc] == 0) continue;
    if (way_[arc] < 0) {
      link_flows[static_cast<Slot>(-1 - way_[arc])] += arc_flows[arc];
    } else {
      const auto [first, second] = halves(arc);
      arc_flows[first] += arc_flows[arc];
      arc_flows[second] += arc_flows[arc];
    }
  }
}

RouteSearch::RouteSearch(const Shortcuts& shortcuts)
    : hierarchy_(shortcuts.hierarchy_),
      shortcuts_(shortcuts),
      distance_(hierarchy_.up.size(), unreached),
      arc_(distance_.size()),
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

void RouteSearch::run(Slots origins) {
  for (const Slot vertex : ascent_) {
    reached_[vertex] = 0;
    distance_[vertex] = unreached;
  }
  ascent_.clear();
  for (const Slot vertex : hierarchy_.core) distance_[vertex] = unreached;
  for (Index lane = 0; lane < origins.size(); ++lane) {
    sources_[lane] = hierarchy_.source[origins[lane]];
    reach_from(sources_[lane]);
    distance_[sources_[lane]].lane[lane] = 0;
  }
  std::ranges::sort(ascent_);

  const auto& [shorten, climb, descend] = kernels<SearchKernels>();
  const SearchKernels::Edges edges = edges_of(hierarchy_);
  const SearchKernels::Labels labels{distance_.data(), arc_.data(), reached_.data()};
  const double* const cost = shortcuts_.cost_.data();
  climb(edges, cost, ascent_, labels);
  for (bool falling = true; falling;) {
    climb(edges, cost, hierarchy_.core, labels);
    falling = descend(edges, cost, hierarchy_.core, labels);
  }
  descend(edges, cost, hierarchy_.descent, labels);
}

inline RouteSearch::Unpacked RouteSearch::unpacked(Slot arc) {
  Unpacked& links = unpacked_[arc];
  if (links.size == 0) {
    links.start = to_slot(unpacked_links_.size() - chunk);
    unpacked_links_.resize(links.start);
    shortcuts_.unpack(arc, unpacked_links_, stack_);
    links.size = to_slot(unpacked_links_.size()) - links.start;
    unpacked_links_.resize(unpacked_links_.size() + chunk);
  }
  return links;
}

std::span<Slot> RouteSearch::route(Index lane, Slot zone) {
  if (pricings_ != shortcuts_.pricings_) {
    pricings_ = shortcuts_.pricings_;
    unpacked_.assign(2 * hierarchy_.edges(), {});
    unpacked_links_.resize(chunk);
  }
  pieces_.clear();
  Index length = 0;
  trace(lane, zone, [&](Slot arc) { length += pieces_.emplace_back(unpacked(arc)).size; });
  if (length + chunk > route_.size()) route_.resize(2 * length + chunk);
  Slot* end = route_.data();
  for (Index k = pieces_.size(); k-- > 0;) {
    const auto [start, size] = pieces_[k];
    for (Index copied = 0; copied < size; copied += chunk) {
      std::memcpy(end + copied, &unpacked_links_[start + copied], chunk * sizeof(Slot));
    }
    end += size;
  }
  return {route_.data(), length};
}

}  // namespace poise
