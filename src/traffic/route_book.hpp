// What is done to all of a problem's routes at once. There is one `RoutesFrom` for each of the
// model's origins, with its pairs in the model's order.
#pragma once

#include "poise/core/state.hpp"
#include "poise/traffic/routes.hpp"
#include "traffic/road_model.hpp"

namespace poise {

using RouteBook = std::vector<RoutesFrom>;

/// Calls `visit(destination, demand, routes)` for each pair of an origin. It may have no routes.
template <class Visit>
void for_each_routed_pair(const RoadModel& model, Index origin, const RoutesFrom& from,
                          const Visit& visit) {
  const Route* next = from.routes.data();
  const Route* const end = next + from.routes.size();
  model.for_each_pair(origin, [&](Slot destination, double demand) {
    const Route* const first = next;
    const NodeId id = model.id(destination);
    while (next != end && next->destination == id) ++next;
    visit(destination, demand, std::span(first, next));
  });
}

/// The `earlier` routes that the model still allows, scaled to its demand.
RouteBook carried_over(const RoadModel& model, const Routes& earlier);

/// Gives `from` these `routes`, whose links lie in `from.links` followed by `added`.
void replace_routes(RoutesFrom& from, std::span<const Route> routes, Slots added);

/// Adds the flows of the routes to their links.
void add_link_flows(const RoutesFrom& from, Out link_flows);

/// Saves or loads the routes. Refuses any that the model does not allow, and a pair with none
/// whose origin `is_loaded`.
void visit_routes(Fields& fields, const RoadModel& model,
                  const std::function<bool(Index)>& is_loaded, RouteBook& book);

}  // namespace poise
