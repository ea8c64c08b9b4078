// What is done to all of a problem's routes at once. There is one bush for each of the
// model's origins, in its order.
#pragma once

#include "poise/core/state.hpp"
#include "poise/traffic/routes.hpp"
#include "traffic/road_model.hpp"

namespace poise {

using RouteBook = std::vector<Bush>;

/// What the model still allows of the `earlier` bushes, scaled to its demand.
RouteBook carried_over(const RoadModel& model, const Routes& earlier);

/// Gives the bushes their arrivals, so that they need no model.
Routes published(const RoadModel& model, RouteBook book);

/// Saves or loads the bushes. Refuses any that the model does not allow, or that does not carry its
/// demand.
void visit_routes(Fields& fields, const RoadModel& model, RouteBook& book);

}  // namespace poise
