#include "traffic/fork_finder.hpp"

#include <utility>

#include "core/random.hpp"
#include "traffic/merge.hpp"

namespace poise {
namespace {

// Puts a branch among others that are in order of key, or adds to the one that is the same.
void pool(Slots links, double flow, std::vector<Branch>& branches) {
  std::uint64_t key = 0;
  for (const Slot link : links) key += substream(0, link);
  const auto at = std::ranges::lower_bound(branches, key, {}, &Branch::key);
  if (at != branches.end() && at->key == key) {
    at->flow += flow;
  } else {
    branches.insert(at, {key, links, flow});
  }
}

}  // namespace

void ForkFinder::note_entries(Index origin, Index count) {
  left_.resize(std::max(left_.size(), count));
  entries_[model_.source(origin)] = {};
  Slot latest = no_slot;
  for (Slot k = 0; k < count; ++k) {
    const Slot link = bush_->links[k];
    const auto [tail, head] = model_.arcs[link];
    Slot first = k;
    if (head == latest) [[unlikely]] {
      first = entries_[head].first;
      left_[k - 1] = bush_->flows[k - 1];
      left_[k] = bush_->flows[k];
    }
    entries_[head] = {first, k + 1, link, tail};
    latest = head;
  }
}

// Follows a strand back along the links into a merge, with a new strand for each but the first.
void ForkFinder::divide(Index strand) {
  const Entry entry = entries_[strands_[strand].vertex];
  const Index length = strands_[strand].links.size();
  const auto take = [&](Slot position, double part) {
    Index taker = strand;
    if (strands_[strand].links.size() > length) {
      taker = strand_count_++;
      if (taker == strands_.size()) strands_.emplace_back();
      strands_[taker].links = strands_[strand].links;
      strands_[taker].links.pop_back();
    }
    const Slot link = bush_->links[position];
    strands_[taker].vertex = model_.arcs[link].tail;
    strands_[taker].flow = part;
    strands_[taker].links.push_back(link);
  };
  draw_from_merge(bush_->flows, left_, entry.first, entry.end - 1, strands_[strand].flow, take);
}

inline void ForkFinder::step_back(Index strand) {
  Strand& at = strands_[strand];
  const Entry& entry = entries_[at.vertex];
  if (entry.first + 1 < entry.end) [[unlikely]] {
    // A strand that stays whole leaves the merge to be a fork of its own.
    if (left_[entry.end - 1] <= (1 + 1e-9) * at.flow) {
      divide(strand);
      return;
    }
    left_[entry.end - 1] -= at.flow;
  }
  at.links.push_back(entry.link);
  at.vertex = entry.tail;
}

// Follows the strands back to the nearest vertex that they all pass.
inline Slot ForkFinder::gather() {
  Slot goal = strands_[0].vertex;
  for (Index strand = 1; strand < strand_count_; ++strand) {
    while (entries_[strands_[strand].vertex].end > entries_[goal].end) step_back(strand);
    if (strands_[strand].vertex == goal) continue;
    goal = strands_[strand].vertex;
    strand = Index{0} - 1;
  }
  return goal;
}

double ForkFinder::least_cost(In costs) const {
  double least = infinity;
  for (const Strand& strand : std::span(strands_).first(strand_count_)) {
    double cost = 0;
    for (const Slot link : strand.links) cost += costs[link];
    least = std::min(least, cost);
  }
  return least;
}

// Returns the vertex at which the branches part.
Slot ForkFinder::find_branches(Slot vertex, double flow, In costs, Worthwhile worthwhile) {
  strand_count_ = 1;
  strands_[0].vertex = vertex;
  strands_[0].flow = flow;
  strands_[0].links.clear();
  const bool merges = entries_[vertex].first + 1 < entries_[vertex].end;
  merges ? divide(0) : step_back(0);
  Slot start = gather();
  branches_.clear();
  const double least = cheapest_.distance(vertex);
  const double saving = cheapest_.distance(start) + least_cost(costs) - least;
  if (saving > worthwhile.margin * least && flow * saving > worthwhile.saving) {
    cheapest_.to(vertex);
    while (cheapest_.after(start).empty()) {
      step_back(0);
      start = gather();
    }
    pool(cheapest_.after(start), 0, branches_);
  }
  for (const Strand& strand : std::span(strands_).first(strand_count_)) {
    pool(strand.links, strand.flow, branches_);
  }
  return start;
}

void ForkFinder::find(Index origin, const Bush& bush, In costs, Worthwhile worthwhile, Forks& forks,
                      std::vector<Passage>& passages) {
  bush_ = &bush;
  passages.clear();
  cheapest_.from(origin, costs);
  model_.place_demand(origin, arriving_);
  bool noted = false;
  for (Slot k = to_slot(bush.links.size()); k-- > 0;) {
    const Slot link = bush.links[k];
    const auto [tail, head] = model_.arcs[link];
    const double flow = std::exchange(arriving_[head], 0);
    const double least = cheapest_.distance(head);
    const double saving = cheapest_.distance(tail) + costs[link] - least;
    const bool merges = k > 0 && model_.arcs[bush.links[k - 1]].head == head;
    const bool gains = flow * saving > worthwhile.saving && saving > worthwhile.margin * least;
    if (!(gains || (merges && flow > 0))) [[likely]] {
      arriving_[tail] += flow;
      continue;
    }
    if (!std::exchange(noted, true)) note_entries(origin, k + 1);
    arriving_[find_branches(head, flow, costs, worthwhile)] += flow;
    if (branches_.size() == 1 && branches_[0].links.size() == 1) {
      passages.push_back({k, branches_[0].links[0]});
    } else {
      passages.push_back({k, no_slot, forks.join(branches_, flow, origin)});
    }
  }
  arriving_[model_.source(origin)] = 0;
}

}  // namespace poise
