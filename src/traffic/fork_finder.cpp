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

// This reads every link of every bush in every pass, and the rest of the survey only a few.
void ForkFinder::list_doubtful(Lookahead next, In costs, Worthwhile worthwhile) {
  const Slots links = bush_->links;
  const In flows = bush_->flows;
  model_.list_arcs(links, arcs_);
  const std::span<const LinkEnds> arcs = arcs_;
  const Distances distance = cheapest_.distances();
  doubtful_.clear();
  Slot later = no_slot;
  for (Index k = links.size(); k-- > 0;) {
    next.fetch(k);
    const auto [tail, head] = arcs[k];
    const double saving = distance(tail) + costs[links[k]] - distance(head);
    if (head == later || worthwhile.is(saving, distance(head), flows[k])) [[unlikely]] {
      if (doubtful_.empty() || doubtful_.back() != head) doubtful_.push_back(Slot{head});
    }
    later = head;
  }
}

inline Slot ForkFinder::first_into(Slot vertex) const {
  Slot first = ends_[vertex] - 1;
  while (first > 0 && arcs_[first - 1].head == vertex) --first;
  return first;
}

inline double ForkFinder::flow_left(Slot vertex) const {
  double flow = 0;
  for (Slot k = first_into(vertex); k < ends_[vertex]; ++k) {
    if (left_[k] > crumb_of(bush_->flows[k])) flow += left_[k];
  }
  return flow;
}

// Follows a strand back along the links into a merge, with a new strand for each but the first.
void ForkFinder::divide(Index strand) {
  const Slot vertex = strands_[strand].vertex;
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
  draw_from_merge(bush_->flows, left_, first_into(vertex), ends_[vertex] - 1, strands_[strand].flow,
                  take);
}

inline void ForkFinder::step_back(Index strand) {
  Strand& at = strands_[strand];
  const Slot last = ends_[at.vertex] - 1;
  // A strand that stays whole leaves a merge to be a fork of its own.
  if (first_into(at.vertex) < last && left_[last] <= (1 + 1e-9) * at.flow) [[unlikely]] {
    divide(strand);
    return;
  }
  left_[last] -= at.flow;
  at.links.push_back(bush_->links[last]);
  at.vertex = arcs_[last].tail;
}

// Follows the strands back to the nearest vertex that they all pass.
inline Slot ForkFinder::gather() {
  Slot goal = strands_[0].vertex;
  for (Index strand = 1; strand < strand_count_; ++strand) {
    while (ends_[strands_[strand].vertex] > ends_[goal]) step_back(strand);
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

void ForkFinder::find_branches(Slot vertex, double flow, In costs, Worthwhile worthwhile) {
  strand_count_ = 1;
  strands_[0].vertex = vertex;
  strands_[0].flow = flow;
  strands_[0].links.clear();
  const bool merges = first_into(vertex) + 1 < ends_[vertex];
  merges ? divide(0) : step_back(0);
  Slot start = gather();
  branches_.clear();
  const Distances distance = cheapest_.distances();
  const double least = distance(vertex);
  const double saving = distance(start) + least_cost(costs) - least;
  if (worthwhile.is(saving, least, flow)) {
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
}

void ForkFinder::find(Index origin, const Bush& bush, Lookahead next, In costs,
                      Worthwhile worthwhile, Forks& forks, std::vector<Passage>& passages) {
  bush_ = &bush;
  passages.clear();
  cheapest_.from(origin);
  list_doubtful(next, costs, worthwhile);
  if (doubtful_.empty()) return;
  const Distances distance = cheapest_.distances();
  left_ = bush.flows;
  ends_[model_.source(origin)] = 0;
  for (Slot k = 0; k < arcs_.size(); ++k) ends_[arcs_[k].head] = k + 1;
  for (const Slot head : doubtful_) {
    const Slot k = ends_[head] - 1;
    const Slot tail = arcs_[k].tail;
    const double flow = flow_left(head);
    const double least = distance(head);
    const double saving = distance(tail) + costs[bush.links[k]] - least;
    if (flow == 0 || (first_into(head) == k && !worthwhile.is(saving, least, flow))) continue;
    find_branches(head, flow, costs, worthwhile);
    if (branches_.size() == 1 && branches_[0].links.size() == 1) {
      passages.push_back({k, branches_[0].links[0]});
    } else {
      passages.push_back({k, no_slot, forks.join(branches_, flow, origin)});
    }
  }
}

}  // namespace poise
