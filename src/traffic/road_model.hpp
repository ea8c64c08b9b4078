#pragma once

#include "core/careful_sum.hpp"
#include "poise/traffic/traffic_problem.hpp"
#include "traffic/delay.hpp"
#include "traffic/demand.hpp"
#include "traffic/route_search.hpp"

namespace poise {

/// A network and its demand, checked and numbered. Links keep the caller's order.
struct RoadModel {
  RoadModel(const RoadNetwork& network, std::span<const Trips> trips, Principle principle,
            int thread_option);

  [[nodiscard]] NodeId id(Slot node) const { return static_cast<NodeId>(nodes.key(node)); }
  [[nodiscard]] Slot node(NodeId id) const { return nodes.find(static_cast<std::uint64_t>(id)); }

  /// What a trip pays on each link. Only at a system optimum is that not what it perceives.
  [[nodiscard]] std::span<const Delay> paid() const { return paid_.empty() ? perceived : paid_; }

  /// Origins are searched from in batches.
  [[nodiscard]] Index batches() const { return (origins.size() + batch_size - 1) / batch_size; }
  [[nodiscard]] Slots batch(Index k) const {
    return Slots(origins).subspan(k * batch_size,
                                  std::min(batch_size, origins.size() - k * batch_size));
  }

  /// About how many edges, and links of bushes, a pass over all origins visits for so many pairs.
  [[nodiscard]] Index pass_work(Index pairs) const {
    return batches() * hierarchy.search_work + 64 * pairs;
  }

  /// How many batches a thread can search from in a hundredth of a second or two.
  [[nodiscard]] Index stretch() const { return (1U << 23U) / (hierarchy.search_work + 1) + 1; }

  /// Whether a search from all origins takes too long to wait for after an interrupt.
  [[nodiscard]] bool slow_to_search() const {
    return hierarchy.pricing_stops.size() + batches() / stretch() > 4;
  }

  /// The vertex that an origin's routes leave.
  [[nodiscard]] Slot source(Index origin) const { return hierarchy.source[origins[origin]]; }

  /// Writes the vertices of some links. A loop over those is quicker if it need not look them up.
  void list_arcs(Slots some, std::vector<LinkEnds>& into) const {
    into.resize(some.size());
    std::ranges::transform(some, into.begin(),
                           [all = arcs.data()](Slot link) { return all[link]; });
  }

  /// Searches from a batch, and returns what its `trips` would pay on the cheapest routes. Refuses
  /// demand that has no route.
  double search_batch(Index k, const Demand& trips, RouteSearch& search) const;

  /// Far fewer pairs, which load the links much as the demand does. There are none if passes
  /// would not be much quicker with those.
  [[nodiscard]] std::optional<Demand> sample() const;

  Numbering nodes;
  std::vector<std::string> node_names;
  std::vector<LinkEnds> links;
  std::vector<bool> no_through;
  /// What guides a trip's choice on each link.
  std::vector<Delay> perceived;
  /// In the order of their ids.
  std::vector<Slot> zones;
  /// The nodes that trips leave, neighbours together.
  std::vector<Slot> origins;
  Demand demand;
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
  [[nodiscard]] std::vector<Slot> neighbours_together(std::vector<Slot> some) const;
  void add_pairs(std::span<const Trips> trips);
  [[nodiscard]] std::string name(NodeId id) const;
  [[noreturn]] void refuse_stranded(RouteSearch& search) const;

  std::vector<Delay> paid_;
};

Vector costs_at(std::span<const Delay> delays, In flows);

/// The sum over links of the integral of the cost, given the `costs_at` these flows.
double integral(std::span<const Delay> delays, In flows, In costs);

}  // namespace poise
