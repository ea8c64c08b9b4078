#include "traffic/road_model.hpp"

#include <numbers>
#include <tuple>
#include <utility>

#include "core/check.hpp"
#include "poise/core/interrupt.hpp"
#include "poise/core/machine.hpp"
#include "traffic/trip_row.hpp"

namespace poise {

double integral(std::span<const Delay> delays, In flows, In costs) {
  CarefulSum sum;
  for (Index link = 0; link < flows.size(); ++link) {
    sum.add(delays[link].integral(flows[link], costs[link]));
  }
  return sum.value();
}

Vector costs_at(std::span<const Delay> delays, In flows) {
  Vector costs(flows.size());
  for (Index link = 0; link < costs.size(); ++link) costs[link] = delays[link].cost(flows[link]);
  return costs;
}

RoadModel::RoadModel(const RoadNetwork& network, std::span<const Trips> trips, Principle principle,
                     int thread_option)
    : node_names(network.node_names), threads(usable_threads(thread_option)) {
  if (network.links.empty()) refuse("the network has no links");
  if (network.links.size() > most_links) {
    refuse("the network has ", network.links.size(), " links; the limit is ", most_links);
  }
  if (trips.size() > most_trips) {
    refuse("the demand has ", trips.size(), " entries; the limit is ", most_trips);
  }
  add_links(network, principle);
  const Index searches = add_zones(network, trips);
  heed_interrupt();
  no_through.resize(nodes.size());
  for (const NodeId closed : network.no_through) {
    if (node(closed) != no_slot) no_through[node(closed)] = true;
  }
  // Taking out a vertex with more neighbours pays only if enough searches share the work.
  hierarchy = Hierarchy(links, no_through, std::clamp<Index>(2 * searches, 32, 256));
  heed_interrupt();
  add_arcs();
  add_pairs(trips);
}

void RoadModel::add_links(const RoadNetwork& network, Principle principle) {
  for (const auto& [label, factor] : {std::pair("toll_factor", network.toll_factor),
                                      {"distance_factor", network.distance_factor}}) {
    if (!(factor >= 0 && factor <= largest_traffic_value)) {
      refuse(label, " is ", factor, "; it must be from 0 to ", largest_traffic_value);
    }
  }
  links.reserve(network.links.size());
  perceived.reserve(network.links.size());
  for (const RoadLink& link : network.links) {
    if (const auto found = fault(link)) {
      refuse("link ", links.size(), ", from ", name(link.from), " to ", name(link.to), ": ",
             *found);
    }
    links.push_back({nodes.add(static_cast<std::uint64_t>(link.from)),
                     nodes.add(static_cast<std::uint64_t>(link.to))});
    perceived.emplace_back(link, network);
  }
  if (principle == Principle::system_optimum) {
    paid_ = perceived;
    for (Delay& delay : perceived) delay = delay.marginal();
  }
}

// Returns how many of them the trips start from.
Index RoadModel::add_zones(const RoadNetwork& network, std::span<const Trips> trips) {
  const Slot linked = nodes.size();
  std::vector<std::uint8_t> is_zone(linked);
  const auto add = [&](NodeId zone) {
    const Slot slot = nodes.add(static_cast<std::uint64_t>(zone));
    if (slot == is_zone.size()) is_zone.push_back(0);
    if (std::exchange(is_zone[slot], 1) == 0) zones.push_back(slot);
    return slot;
  };
  for (const NodeId zone : network.zones) add(zone);
  const Slot declared = nodes.size();
  Numbering starts;
  const Trips* earlier = nullptr;
  Slot origin = 0;
  for (const Trips& entry : trips) {
    // An origin's trips mostly stand together, and then it is looked up once.
    if (earlier == nullptr || entry.origin != earlier->origin) {
      starts.add(static_cast<std::uint64_t>(entry.origin));
      origin = add(entry.origin);
    }
    earlier = &entry;
    const auto pair = [&] {
      return concat("from ", name(entry.origin), " to ", name(entry.destination));
    };
    if (const auto found = fault(entry)) refuse(pair(), ", ", *found);
    const Slot destination = add(entry.destination);
    for (const Slot end : {origin, destination}) {
      if (end >= (origin == destination ? declared : linked) && entry.demand > 0) {
        refuse("the ", entry.demand, " trips ", pair(), " have no route, as no link touches ",
               name(id(end)), "; correct the node, or add its links");
      }
    }
  }
  std::ranges::sort(zones, {}, [&](Slot zone) { return id(zone); });
  return starts.size();
}

void RoadModel::add_arcs() {
  arcs.reserve(links.size());
  for (const auto [tail, head] : links) {
    arcs.push_back({hierarchy.source[tail], hierarchy.sink[head]});
  }
  entering = SlotLists::grouped(hierarchy.up.size(), [&](auto put) {
    for (Slot link = 0; link < links.size(); ++link) {
      if (links[link].tail != links[link].head) put(arcs[link].head, link);
    }
  });
  entering_from.reserve(entering.items.size());
  for (const Slot link : entering.items) entering_from.push_back(arcs[link].tail);
}

// Origins that are close in the hierarchy share most of a search, and most of their forks.
std::vector<Slot> RoadModel::neighbours_together(std::vector<Slot> some) const {
  std::ranges::stable_sort(some, {}, [&](Slot node) {
    const Slot vertex = hierarchy.source[node];
    const Slots above = hierarchy.up[vertex];
    return vertex < hierarchy.terminals && !above.empty() ? above.front() : vertex;
  });
  return some;
}

// Each origin gets its destinations with neighbours together, whatever their order in the trips.
// Its bush then grows district by district, and a pass over that stays in the cache.
void RoadModel::add_pairs(std::span<const Trips> trips) {
  const SlotLists entries = SlotLists::grouped(nodes.size(), [&](auto put) {
    for (Slot k = 0; k < trips.size(); ++k) {
      if (trips[k].demand > 0) put(node(trips[k].origin), k);
    }
  });
  const std::vector<Slot> ordered = neighbours_together(zones);
  std::vector<Slot> place_of(nodes.size());
  for (Slot place = 0; place < ordered.size(); ++place) place_of[ordered[place]] = place;
  TripRow row(ordered.size());
  SlotLists& sinks = demand.sinks;
  sinks.items.reserve(entries.items.size());
  demand.trips.reserve(entries.items.size());
  for (const Slot origin : ordered) {
    if (entries[origin].empty()) continue;
    for (const Slot k : entries[origin])
      row.add(place_of[node(trips[k].destination)], trips[k].demand);
    row.drain([&](Index place, double sum) {
      if (ordered[place] == origin) {
        intrazonal_demand += sum;
      } else {
        sinks.items.push_back(hierarchy.sink[ordered[place]]);
        demand.trips.push_back(sum);
      }
    });
    if (demand.pairs() == sinks.first.back()) continue;
    origins.push_back(origin);
    sinks.end_list();
  }
  total_demand = careful_sum(demand.trips);
}

// A pair with less than a parcel of trips hands them on to the next origin, a neighbour, until
// there is a parcel to send. Destinations start out of step, so that each origin sends its share.
std::optional<Demand> RoadModel::sample() const {
  // With many zones the sample grows too, as a better start then saves a costly pass.
  const Index pairs = std::max(48 * origins.size(), demand.pairs() / 7);
  if (batches() < 4 || 5 * pass_work(pairs) > 3 * pass_work(demand.pairs())) return std::nullopt;
  const double parcel = total_demand / static_cast<double>(pairs);
  Vector waiting(hierarchy.up.size());
  double phase = 0;
  for (const Slot zone : neighbours_together(zones)) {
    phase += std::numbers::phi;
    waiting[hierarchy.sink[zone]] = (phase - std::floor(phase)) * parcel;
  }
  Demand few;
  for (Index origin = 0; origin < origins.size(); ++origin) {
    demand.for_each_pair(origin, [&](Slot sink, double trips) {
      if (trips < parcel) {
        waiting[sink] += trips;
        if (waiting[sink] < parcel) return;
        waiting[sink] -= parcel;
      }
      few.sinks.items.push_back(sink);
      few.trips.push_back(std::max(trips, parcel));
    });
    few.sinks.end_list();
  }
  return few;
}

std::string RoadModel::name(NodeId id) const {
  const bool named = id >= 0 && std::cmp_less(id, node_names.size());
  return named ? node_names[static_cast<Index>(id)] : to_text(id);
}

double RoadModel::search_batch(Index k, const Demand& trips, RouteSearch& search) const {
  search.run(batch(k));
  CarefulSum least;
  for (Index lane = 0; lane < batch(k).size(); ++lane) {
    trips.for_each_pair(k * batch_size + lane,
                        [&](Slot sink, double flow) { least.add(flow * search.from(lane)(sink)); });
  }
  if (!std::isfinite(least.value())) refuse_stranded(search);
  return least.value();
}

void RoadModel::refuse_stranded(RouteSearch& search) const {
  Trips first;
  Index pairs = 0;
  double stranded = 0;
  for (Index origin = 0; origin < origins.size(); ++origin) {
    if (origin % batch_size == 0) search.run(batch(origin / batch_size));
    demand.for_each_pair(origin, [&](Slot sink, double trips) {
      if (search.from(origin % batch_size)(sink) < infinity) return;
      const Trips entry{id(origins[origin]), id(hierarchy.nodes[sink]), trips};
      if (pairs++ == 0 ||
          std::tie(entry.origin, entry.destination) < std::tie(first.origin, first.destination)) {
        first = entry;
      }
      stranded += trips;
    });
  }
  refuse(
      "the ", first.demand, " trips from ", name(first.origin), " to ", name(first.destination),
      " have no route",
      pairs > 1 ? concat(" (in all, ", to_text(stranded, 12), " trips of ", pairs, " pairs)") : "",
      "; add links, or take that demand out. Links are one-way",
      hierarchy.terminals > 0 ? ", and some nodes cannot be crossed" : "");
}

}  // namespace poise
