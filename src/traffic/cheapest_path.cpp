#include "traffic/cheapest_path.hpp"

#include <queue>

namespace poise {

void CheapestPath::from(Index origin, In costs) {
  costs_ = costs;
  lane_ = origin % batch_size;
  source_ = model_.source(origin);
  notes_[source_] = {.origin = turned_at_ = ++clock_, .rooted = true};
}

inline void CheapestPath::set_link(Slot link, bool rooted) {
  Note& note = notes_[model_.arcs[link].head];
  note.origin = turned_at_;
  note.link = link;
  note.tail = model_.arcs[link].tail;
  note.rooted = rooted;
}

void CheapestPath::choose_link(Slot vertex) {
  // A link that costs nothing loses a tie, as it may only lead back from a dead end.
  const double trifle = 8 * epsilon * distance(vertex);
  double least = infinity;
  Slot best = 0;
  for (const Slot link : model_.entering[vertex]) {
    const double offered = distance(model_.arcs[link].tail) + std::max(costs_[link], trifle);
    best = offered < least ? link : best;
    least = std::min(least, offered);
  }
  set_link(best, false);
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
  for (; at != vertex; at = model_.arcs[notes_[at].links].head) set_link(notes_[at].links, true);
}

}  // namespace poise
