#include "traffic/route_book.hpp"

#include "core/check.hpp"
#include "poise/core/interrupt.hpp"
#include "traffic/bush_editor.hpp"
#include "traffic/trip_row.hpp"

namespace poise {
namespace {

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

// For each origin its number of links, and then each of those with its flow.
Vector flattened(const RouteBook& book) {
  Vector flat;
  for (const Bush& bush : book) {
    flat.push_back(static_cast<double>(bush.links.size()));
    for (Index k = 0; k < bush.links.size(); ++k) {
      flat.insert(flat.end(), {static_cast<double>(bush.links[k]), bush.flows[k]});
    }
  }
  return flat;
}

RouteBook unflattened(const RoadModel& model, In flat, const Fields& fields) {
  Index at = 0;
  const auto number = [&] { return at < flat.size() ? flat[at++] : -1; };
  const auto slot = [&] {
    const double value = number();
    fields.require(value >= 0 && value < no_slot);
    return static_cast<Slot>(value);
  };
  const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-11 * b; };
  BushEditor editor(model, model.demand);
  RouteBook book(model.origins.size());
  for (Index origin = 0; origin < book.size(); ++origin) {
    Bush& bush = book[origin];
    for (Slot count = slot(); count > 0; --count) {
      bush.links.push_back(slot());
      bush.flows.push_back(number());
    }
    Bush sound = bush;
    fields.require(editor.prune(origin, sound));
    editor.rescale(origin, sound);
    fields.require(std::ranges::equal(bush.flows, sound.flows, close));
  }
  return book;
}

}  // namespace

RouteBook carried_over(const RoadModel& model, const Routes& earlier) {
  RouteBook book(model.origins.size());
  if (earlier.bushes.empty()) return book;
  std::vector<const Bush*> by_node(model.nodes.size());
  for (const Bush& bush : earlier.bushes) {
    if (bush.flows.size() != bush.links.size()) {
      refuse("the routes to start from are damaged: a bush needs one flow for each link");
    }
    if (const Slot node = model.node(bush.origin); node != no_slot) by_node[node] = &bush;
  }
  const std::vector<Slot> matches = matching_links(model, earlier);
  BushEditor editor(model, model.demand);
  for (Index origin = 0; origin < book.size(); ++origin) {
    const Bush* const old = by_node[model.origins[origin]];
    if (old == nullptr) continue;
    heed_interrupt();
    Bush& bush = book[origin] = {.links = old->links, .flows = old->flows};
    for (Slot& link : bush.links) link = link < matches.size() ? matches[link] : no_slot;
    editor.prune(origin, bush);
    editor.rescale(origin, bush);
  }
  return book;
}

Routes published(const RoadModel& model, RouteBook book) {
  std::vector<Slot> place_of(model.hierarchy.up.size());
  for (Slot place = 0; place < model.zones.size(); ++place) {
    place_of[model.hierarchy.sink[model.zones[place]]] = place;
  }
  TripRow row(model.zones.size());
  for (Index origin = 0; origin < book.size(); ++origin) {
    Bush& bush = book[origin];
    bush.origin = model.id(model.origins[origin]);
    bush.arrivals.reserve(model.demand.sinks[origin].size());
    model.demand.for_each_pair(origin,
                               [&](Slot sink, double trips) { row.add(place_of[sink], trips); });
    row.drain([&](Index place, double trips) {
      bush.arrivals.push_back({model.id(model.zones[place]), trips});
    });
  }
  Routes routes{std::move(book), {}};
  std::ranges::sort(routes.bushes, {}, &Bush::origin);
  for (const auto [tail, head] : model.links) {
    routes.link_ends.emplace_back(model.id(tail), model.id(head));
  }
  return routes;
}

void visit_routes(Fields& fields, const RoadModel& model, RouteBook& book) {
  Vector flat = fields.loading() ? Vector() : flattened(book);
  fields.growing("bushes", flat);
  if (fields.loading()) book = unflattened(model, flat, fields);
}

}  // namespace poise
