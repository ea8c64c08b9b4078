#pragma once

#include "core/fetch_ahead.hpp"
#include "traffic/slot_lists.hpp"

namespace poise {

/// The trips from each of a model's origins, in its order.
struct Demand {
  [[nodiscard]] Index pairs() const { return trips.size(); }

  /// Calls `visit(sink, trips)` for each pair of an origin, with the vertex that it must reach.
  template <class Visit>
  void for_each_pair(Index origin, const Visit& visit) const {
    for (Slot pair = sinks.first[origin]; pair < sinks.first[origin + 1]; ++pair) {
      fetch_ahead(&trips[pair]);
      fetch_ahead(&sinks.items[pair]);
      visit(sinks.items[pair], trips[pair]);
    }
  }

  /// Writes the trips of each pair of an origin at its vertex.
  void place(Index origin, Out arriving) const {
    for_each_pair(origin, [&](Slot sink, double flow) { arriving[sink] = flow; });
  }

  /// A list of vertices for each origin. A pair is a position in its items, and in `trips`.
  SlotLists sinks;
  Vector trips;
};

}  // namespace poise
