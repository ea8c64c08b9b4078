#include "traffic/route_book.hpp"

#include "core/check.hpp"
#include "traffic/route_editor.hpp"

namespace poise {
namespace {

// Whether the links lead from the origin to the destination, through nodes that can be crossed.
bool is_route(const RoadModel& model, Slot origin, Slot destination, Slots links) {
  Slot node = origin;
  for (Index k = 0; k < links.size(); ++k) {
    if (links[k] >= model.links.size() || model.links[links[k]].tail != node) return false;
    if (k > 0 && model.no_through[node]) return false;
    node = model.links[links[k]].head;
  }
  return node == destination;
}

// For each earlier link, the model's link between the same nodes, if it has one. Parallel links
// are matched in order.
std::vector<Slot> matching_links(const RoadModel& model, const Routes& earlier) {
  const auto key = [](Slot tail, Slot head) { return (std::uint64_t{tail} << 32U) | head; };
  Numbering joins;
  for (const auto [tail, head] : model.links) joins.add(key(tail, head));
  const SlotLists parallel = SlotLists::grouped(joins.size(), [&](auto put) {
    for (Slot link = 0; link < model.links.size(); ++link) {
      put(joins.find(key(model.links[link].tail, model.links[link].head)), link);
    }
  });
  std::vector<Slot> taken(joins.size());
  std::vector<Slot> matches;
  for (const auto& [from, to] : earlier.link_ends) {
    const Slot join = joins.find(key(model.node(from), model.node(to)));
    const bool left = join != no_slot && taken[join] < parallel[join].size();
    matches.push_back(left ? parallel[join][taken[join]++] : no_slot);
  }
  return matches;
}

void carry_over(const RoadModel& model, Index origin, const RoutesFrom& earlier, Slots matches,
                RouteEditor& editor, RoutesFrom& into) {
  std::vector<Route> sorted = earlier.routes;
  const auto by_destination = [](const Route& a, const Route& b) {
    return a.destination < b.destination;
  };
  std::ranges::stable_sort(sorted, by_destination);
  std::vector<Slot> links;
  model.for_each_pair(origin, [&](Slot destination, double demand) {
    const Index first = into.routes.size();
    double total = 0;
    const auto [begin, end] = std::equal_range(sorted.begin(), sorted.end(),
                                               Route{model.id(destination)}, by_destination);
    for (const Route& route : std::span(begin, end)) {
      if (Index{route.start} + route.size > earlier.links.size()) {
        refuse("the routes to start from are damaged: one runs past the end of its links");
      }
      links.clear();
      for (const Slot link : earlier.links_of(route)) {
        links.push_back(link < matches.size() ? matches[link] : no_slot);
      }
      const bool has_flow = route.flow > 0 && route.flow <= Delay::ceiling;
      if (!has_flow || !is_route(model, model.origins[origin], destination, links)) continue;
      const Slots kept = editor.without_loops(links);
      into.routes.push_back(
          {route.destination, route.flow, to_slot(into.links.size()), to_slot(kept.size())});
      into.links.insert(into.links.end(), kept.begin(), kept.end());
      total += route.flow;
    }
    for (Route& route : std::span(into.routes).subspan(first)) {
      route.flow = demand * (route.flow / total);
    }
  });
}

// For each origin its number of routes, and for each of those its destination, flow and length,
// and then its links.
Vector flattened(const RoadModel& model, const RouteBook& book) {
  Vector flat;
  for (const RoutesFrom& from : book) {
    flat.push_back(static_cast<double>(from.routes.size()));
    for (const Route& route : from.routes) {
      flat.insert(flat.end(), {static_cast<double>(model.node(route.destination)), route.flow,
                               static_cast<double>(route.size)});
      const Slots links = from.links_of(route);
      flat.insert(flat.end(), links.begin(), links.end());
    }
  }
  return flat;
}

RouteBook unflattened(const RoadModel& model, In flat, const std::function<bool(Index)>& is_loaded,
                      const Fields& fields) {
  Index at = 0;
  const auto number = [&] { return at < flat.size() ? flat[at++] : -1; };
  const auto below = [&](Index limit) {
    const double value = number();
    fields.require(value >= 0 && value < static_cast<double>(limit));
    return static_cast<Slot>(value);
  };
  RouteEditor editor(model.links, model.nodes.size());
  RouteBook book;
  for (const Slot origin : model.origins) {
    RoutesFrom& from = book.emplace_back(RoutesFrom{model.id(origin)});
    for (Slot count = below(no_slot); count > 0; --count) {
      const Slot destination = below(model.nodes.size());
      const Route route{model.id(destination), number(), to_slot(from.links.size()),
                        below(no_slot)};
      for (Slot k = 0; k < route.size; ++k) from.links.push_back(below(model.links.size()));
      const auto links = std::span(from.links).last(route.size);
      fields.require(!links.empty() && route.flow >= 0 &&
                     is_route(model, origin, destination, links) &&
                     editor.without_loops(links).size() == route.size);
      from.routes.push_back(route);
    }
    Index matched = 0;
    for_each_routed_pair(model, book.size() - 1, from, [&](Slot, double demand, auto routes) {
      double total = 0;
      for (const Route& route : routes) total += route.flow;
      fields.require(routes.empty() ? !is_loaded(book.size() - 1)
                                    : std::abs(total - demand) <= 1e-12 * demand);
      matched += routes.size();
    });
    fields.require(matched == from.routes.size());
  }
  return book;
}

}  // namespace

RouteBook carried_over(const RoadModel& model, const Routes& earlier) {
  RouteBook book;
  for (const Slot origin : model.origins) book.push_back({model.id(origin)});
  if (earlier.origins.empty()) return book;
  std::vector<const RoutesFrom*> by_node(model.nodes.size());
  for (const RoutesFrom& from : earlier.origins) {
    if (const Slot node = model.node(from.origin); node != no_slot) by_node[node] = &from;
  }
  const std::vector<Slot> matches = matching_links(model, earlier);
  RouteEditor editor(model.links, model.nodes.size());
  for (Index origin = 0; origin < book.size(); ++origin) {
    if (const RoutesFrom* from = by_node[model.origins[origin]]) {
      carry_over(model, origin, *from, matches, editor, book[origin]);
    }
  }
  return book;
}

void replace_routes(RoutesFrom& from, std::span<const Route> routes, Slots added) {
  from.routes.assign(routes.begin(), routes.end());
  if (from.links.size() + added.size() <= from.links.capacity()) {
    from.links.insert(from.links.end(), added.begin(), added.end());
    return;
  }
  Index needed = 0;
  for (const Route& route : routes) needed += route.size;
  if (needed > no_slot / 2) refuse("the routes from one origin are too long; split its zone");
  std::vector<Slot> packed;
  packed.reserve(needed + needed / 6);
  for (Route& route : from.routes) {
    const Slots links = route.start < from.links.size()
                            ? from.links_of(route)
                            : added.subspan(route.start - from.links.size(), route.size);
    route.start = to_slot(packed.size());
    packed.insert(packed.end(), links.begin(), links.end());
  }
  from.links = std::move(packed);
}

void add_link_flows(const RoutesFrom& from, Out link_flows) {
  for (const Route& route : from.routes) {
    const double flow = route.flow;
    for (const Slot link : from.links_of(route)) link_flows[link] += flow;
  }
}

void visit_routes(Fields& fields, const RoadModel& model,
                  const std::function<bool(Index)>& is_loaded, RouteBook& book) {
  Vector flat = fields.loading() ? Vector() : flattened(model, book);
  fields.growing("routes", flat);
  if (fields.loading()) book = unflattened(model, flat, is_loaded, fields);
}

}  // namespace poise
