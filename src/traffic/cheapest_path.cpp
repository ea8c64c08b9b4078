#include "traffic/cheapest_path.hpp"

#include <queue>

namespace poise {

void CheapestPath::from(Index origin, In costs) {
  costs_ = costs;
  lane_ = origin % batch_size;
  source_ = model_.source(origin);
  notes_[source_] = {.origin = turned_at_ = ++clock_, .rooted = true};
}

inline void CheapestPath::set_link(Slot vertex, Slot link, Slot tail, bool rooted) {
  Note& note = notes_[vertex];
  note.origin = turned_at_;
  note.link = link;
  note.tail = tail;
  note.rooted = rooted;
}

void CheapestPath::choose_link(Slot vertex) {
  // A link that costs nothing loses a tie, as it may only lead back from a dead end.
  const double trifle = 8 * epsilon * distance(vertex);
  double least = infinity;
  Slot best = 0;
  const SlotLists& entering = model_.entering;
  for (Slot k = entering.first[vertex]; k < entering.first[vertex + 1]; ++k) {
    const double cost = costs_[entering.items[k]];
    const double offered = distance(model_.entering_from[k]) + (cost > trifle ? cost : trifle);
    best = offered < least ? k : best;
    least = least < offered ? least : offered;
  }
  set_link(vertex, entering.items[best], model_.entering_from[best], false);
}

// Distances alone cannot show the way out of a loop that costs nothing. This is Dijkstra's method,
// backwards, on what each link costs beyond the rise in distance. It notes in `links` the link on.
void CheapestPath::leave_loop(Slot vertex) {
  using Detour = std::pair<double, Slot>;
  std::priority_queue<Detour, std::vector<Detour>, std::greater<>> queue;
  Slot at = vertex;
  notes_[at].path = ++clock_;
  for (double detour = 0; notes_[at].origin != turned_at_ || !notes_[at].rooted;) {
    for (const Slot link : model_.entering[at]) {
      const double beyond = distance(model_.arcs[link].tail) + costs_[link] - distance(at);
      queue.emplace(detour + std::max(beyond, 0.0), link);
    }
    while (notes_[model_.arcs[queue.top().second].tail].path == clock_) queue.pop();
    detour = queue.top().first;
    at = model_.arcs[queue.top().second].tail;
    notes_[at].path = clock_;
    notes_[at].links = queue.top().second;
  }
  while (at != vertex) {
    const Slot link = notes_[at].links;
    set_link(model_.arcs[link].head, link, at, true);
    at = model_.arcs[link].head;
  }
}

}  // namespace poise
