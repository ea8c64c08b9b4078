#pragma once

#include "core/careful_sum.hpp"
#include "poise/traffic/traffic_problem.hpp"
#include "traffic/delay.hpp"
#include "traffic/route_search.hpp"

namespace poise {

/// A network and its demand, checked and numbered. Links keep the caller's order.
struct RoadModel {
  RoadModel(const RoadNetwork& network, std::span<const Trips> trips, Principle principle,
            int thread_option);

  [[nodiscard]] NodeId id(Slot node) const { return static_cast<NodeId>(nodes.key(node)); }
  [[nodiscard]] Slot node(NodeId id) const { return nodes.find(static_cast<std::uint64_t>(id)); }

  /// Origins are searched from in batches.
  [[nodiscard]] Index batches() const { return (origins.size() + batch_size - 1) / batch_size; }
  [[nodiscard]] Slots batch(Index k) const {
    return Slots(origins).subspan(k * batch_size,
                                  std::min(batch_size, origins.size() - k * batch_size));
  }

  /// About how many edges, and links of bushes, a pass over all origins visits.
  [[nodiscard]] Index pass_work() const {
    return batches() * hierarchy.search_work + 64 * demand.size();
  }

  /// How many batches a thread can search from in a hundredth of a second or two.
  [[nodiscard]] Index stretch() const { return (1U << 23U) / (hierarchy.search_work + 1) + 1; }

  /// Whether a search from all origins takes too long to wait for after an interrupt.
  [[nodiscard]] bool slow_to_search() const {
    return hierarchy.pricing_stops.size() + batches() / stretch() > 4;
  }

  /// The vertex that an origin's routes leave.
  [[nodiscard]] Slot source(Index origin) const { return hierarchy.source[origins[origin]]; }

  /// Calls `visit(sink, demand)` for each pair of an origin, with the vertex that it must reach.
  template <class Visit>
  void for_each_pair(Index origin, const Visit& visit) const {
    for (Slot pair = destinations.first[origin]; pair < destinations.first[origin + 1]; ++pair) {
      visit(destinations.items[pair], demand[pair]);
    }
  }

  /// Writes the demand of each pair of an origin at its vertex.
  void place_demand(Index origin, Out arriving) const {
    for_each_pair(origin, [&](Slot sink, double trips) { arriving[sink] = trips; });
  }

  /// Searches from a batch, and returns what its trips would pay on the cheapest routes. Refuses
  /// demand that has no route.
  double search_batch(Index k, RouteSearch& search) const;

  Numbering nodes;
  std::vector<std::string> node_names;
  std::vector<LinkEnds> links;
  std::vector<bool> no_through;
  /// What a trip pays on each link, and what guides its choice. They differ at a system optimum.
  std::vector<Delay> paid;
  std::vector<Delay> perceived;
  /// In the order of their ids.
  std::vector<Slot> zones;
  /// The nodes that trips leave, neighbours together.
  std::vector<Slot> origins;
  /// A list of vertices for each origin. A pair is a position in its items, and in `demand`.
  SlotLists destinations;
  Vector demand;
  double total_demand = 0;
  double intrazonal_demand = 0;
  Hierarchy hierarchy;
  /// The vertices at the ends of each link, and the links into each vertex.
  std::vector<LinkEnds> arcs;
  SlotLists entering;
  /// The tail of each of those items.
  std::vector<Slot> entering_from;
  int threads;

 private:
  void add_links(const RoadNetwork& network, Principle principle);
  Index add_zones(const RoadNetwork& network, std::span<const Trips> trips);
  void add_arcs();
  void add_pairs(std::span<const Trips> trips);
  [[nodiscard]] std::string name(NodeId id) const;
  [[noreturn]] void refuse_stranded(RouteSearch& search) const;
};

Vector costs_at(std::span<const Delay> delays, In flows);

/// The sum over links of the integral of the cost, given the `costs_at` these flows.
double integral(std::span<const Delay> delays, In flows, In costs);

}  // namespace poise
