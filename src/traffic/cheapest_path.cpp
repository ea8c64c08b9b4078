#include "traffic/cheapest_path.hpp"

#include <queue>

namespace poise {

void CheapestPath::turn_to_search(In costs) {
  costs_ = costs;
  std::ranges::fill(chosen_, 0);
}

void CheapestPath::from(Index origin) {
  distance_ = search_.from(origin % batch_size);
  first_choice_ = origin % batch_size * chosen_.size();
  source_ = model_.source(origin);
  turned_at_ = ++clock_;
}

void CheapestPath::choose(Slot vertex) {
  const Slot first = model_.entering.first[vertex];
  const Slots links = model_.entering[vertex];
  const Choices best =
      search_.cheapest(vertex, Slots(model_.entering_from).subspan(first), links, costs_);
  for (Index lane = 0; lane < batch_size; ++lane) {
    choices_[lane * chosen_.size() + vertex] = first + best[lane];
  }
  chosen_[vertex] = 1;
}

// Distances alone cannot show the way out of a loop that costs nothing. This is Dijkstra's method,
// backwards, on what each link costs beyond the rise in distance.
void CheapestPath::leave_loop(Slot vertex) {
  using Detour = std::pair<double, Slot>;
  std::priority_queue<Detour, std::vector<Detour>, std::greater<>> queue;
  const SlotLists& entering = model_.entering;
  const Slots tails = model_.entering_from;
  notes_.resize(chosen_.size());
  notes_[source_].rooted = turned_at_;
  Slot at = vertex;
  notes_[at].met = ++clock_;
  for (double detour = 0; notes_[at].rooted != turned_at_;) {
    for (Slot k = entering.first[at]; k < entering.first[at + 1]; ++k) {
      const double beyond = distance_(tails[k]) + costs_[entering.items[k]] - distance_(at);
      queue.emplace(detour + std::max(beyond, 0.0), k);
    }
    while (notes_[tails[queue.top().second]].met == clock_) queue.pop();
    detour = queue.top().first;
    at = tails[queue.top().second];
    notes_[at].met = clock_;
    notes_[at].entry = queue.top().second;
  }
  while (at != vertex) {
    const Slot entry = notes_[at].entry;
    at = model_.arcs[entering.items[entry]].head;
    choice(at) = entry;
    notes_[at].rooted = turned_at_;
  }
}

}  // namespace poise
