#include "traffic/bush_editor.hpp"

#include <utility>

namespace poise {
namespace {

template <class Keep>
void keep_if(Bush& bush, const Keep& keep) {
  Index count = 0;
  for (Index k = 0; k < bush.links.size(); ++k) {
    if (!keep(bush.links[k], bush.flows[k])) continue;
    bush.links[count] = bush.links[k];
    bush.flows[count++] = bush.flows[k];
  }
  bush.links.resize(count);
  bush.flows.resize(count);
}

// Bushes are most of the memory, so they get little room to spare.
template <class T>
void copy_tightly(const std::vector<T>& values, std::vector<T>& into) {
  if (values.size() > into.capacity()) {
    into = std::vector<T>();
    into.reserve(values.size() + values.size() / 16);
  }
  into = values;
}

void copy_tightly(const Bush& bush, Bush& into) {
  copy_tightly(bush.links, into.links);
  copy_tightly(bush.flows, into.flows);
}

}  // namespace

void BushEditor::set_marks(Index origin, const Bush& bush, std::uint8_t mark) {
  marked_[model_.source(origin)] = mark;
  for (const Slot link : bush.links) marked_[model_.arcs[link].head] = mark;
}

bool BushEditor::prune(Index origin, Bush& bush) {
  marked_[model_.source(origin)] = 1;
  Slot latest = no_slot;
  keep_if(bush, [&](Slot link, double flow) {
    if (link >= model_.arcs.size() || !(flow >= 0 && flow <= Delay::ceiling)) return false;
    const auto [tail, head] = model_.arcs[link];
    if (!marked_[tail] || tail == head || (marked_[head] && head != latest)) return false;
    marked_[head] = 1;
    latest = head;
    return true;
  });
  bool complete = true;
  model_.for_each_pair(origin, [&](Slot sink, double /*demand*/) { complete &= marked_[sink]; });
  set_marks(origin, bush, 0);
  return complete;
}

void BushEditor::complete(Index origin, Bush& bush, CheapestPath& cheapest) {
  set_marks(origin, bush, 1);
  draft_ = bush;
  model_.for_each_pair(origin, [&](Slot sink, double /*demand*/) {
    for (cheapest.to(sink); !marked_[cheapest.start()];) cheapest.extend();
    for (Index k = cheapest.links().size(); k-- > 0;) {
      draft_.links.push_back(cheapest.links()[k]);
      marked_[model_.arcs[draft_.links.back()].head] = 1;
    }
  });
  set_marks(origin, draft_, 0);
  draft_.flows.resize(draft_.links.size());
  rescale(origin, draft_);
  copy_tightly(draft_, bush);
}

void BushEditor::rescale(Index origin, Bush& bush) {
  model_.place_demand(origin, arriving_);
  const auto arc = [&](Index k) { return model_.arcs[bush.links[k]]; };
  for (Index end = bush.links.size(); end > 0;) {
    const Index last = --end;
    while (end > 0 && arc(end - 1).head == arc(last).head) --end;
    const double flow = std::exchange(arriving_[arc(last).head], 0);
    double rest = flow;
    double total = bush.flows[last];
    for (Index k = end; k < last; ++k) total += bush.flows[k];
    for (Index k = end; k < last && total > 0; ++k) {
      bush.flows[k] = std::min(flow * (bush.flows[k] / total), rest);
      arriving_[arc(k).tail] += bush.flows[k];
      rest -= bush.flows[k];
    }
    bush.flows[last] = rest;
    arriving_[arc(last).tail] += rest;
  }
  arriving_[model_.source(origin)] = 0;
  model_.for_each_pair(origin, [&](Slot sink, double /*demand*/) { arriving_[sink] = 0; });
  keep_if(bush, [](Slot /*link*/, double flow) { return flow > 0; });
}

inline void BushEditor::add(Slot link, double flow) {
  Inflow& inflow = inflows_[link];
  if (inflow.flow == 0) inflow.next = std::exchange(first_inflow_[model_.arcs[link].head], link);
  inflow.flow += flow;
}

// Returns the vertex at which they part. The last takes what is left, so that no flow is lost.
Slot BushEditor::add_branches(Forks::Place place, double flow, const Forks& forks,
                              const Allotment& allotment) {
  allotment.share_out(place, flow, shares_);
  for (const Allotment::Share& share : shares_) {
    const double part = &share == &shares_.back() ? flow : std::min(share.flow, flow);
    if (part == 0) continue;
    flow -= part;
    for (const Slot link : forks.links(share.branch)) add(link, part);
  }
  return model_.arcs[forks.links(shares_[0].branch).back()].tail;
}

inline Slot BushEditor::link_from_unwritten(Slot vertex) const {
  Slot link = first_inflow_[vertex];
  while (link != no_slot && first_inflow_[model_.arcs[link].tail] == no_slot) {
    link = inflows_[link].next;
  }
  return link;
}

inline void BushEditor::write(Slot vertex) {
  std::vector<Slot>& links = draft_.links;
  const auto first = std::ssize(links);
  Slot link = std::exchange(first_inflow_[vertex], no_slot);
  for (; link != no_slot; link = inflows_[link].next) links.push_back(link);
  if (std::ssize(links) > first + 1) {
    std::ranges::sort(links.begin() + first, links.end(), {},
                      [&](Slot one) { return std::pair(inflows_[one].flow, one); });
  }
}

// The trail has come back to one of its vertices. This takes flow off the cycle until a link into
// a merge has none. A vertex keeps its only link, for any trips that rounding has hidden, unless
// nothing at all leads into the cycle.
void BushEditor::cancel_cycle() {
  auto cycle = std::span(trail_);
  while (model_.arcs[cycle.front()].head != model_.arcs[cycle.back()].tail)
    cycle = cycle.subspan(1);
  const auto merges = [&](Slot link) {
    return inflows_[first_inflow_[model_.arcs[link].head]].next != no_slot;
  };
  double least = infinity;
  for (const Slot link : cycle) {
    if (merges(link)) least = std::min(least, inflows_[link].flow);
  }
  for (const Slot link : cycle) {
    double& flow = inflows_[link].flow;
    flow = flow - least > 4 * epsilon * flow ? flow - least : 0;
    if (flow > 0 || (least < infinity && !merges(link))) continue;
    Slot* place = &first_inflow_[model_.arcs[link].head];
    while (*place != link) place = &inflows_[*place].next;
    *place = inflows_[link].next;
  }
  cancelled_ = true;
}

// Writes the links into a vertex, and before them all that lead up to those.
void BushEditor::write_after_tails(Slot vertex) {
  for (waiting_.assign(1, vertex); !waiting_.empty();) {
    vertex = trail_.empty() ? waiting_.back() : model_.arcs[trail_.back()].tail;
    if (marked_[vertex]) {
      cancel_cycle();
      for (const Slot link : trail_) {
        marked_[model_.arcs[link].head] = 0;
        waiting_.push_back(model_.arcs[link].tail);
      }
      trail_.clear();
    } else if (const Slot link = link_from_unwritten(vertex); link != no_slot) {
      marked_[vertex] = 1;
      trail_.push_back(link);
    } else {
      write(vertex);
      if (!trail_.empty()) marked_[model_.arcs[trail_.back()].head] = 0;
      (trail_.empty() ? waiting_ : trail_).pop_back();
    }
  }
}

bool BushEditor::reroute(Index origin, Bush& bush, std::span<const Passage> passages,
                         const Forks& forks, const Allotment& allotment) {
  model_.place_demand(origin, arriving_);
  auto passage = passages.begin();
  for (Slot k = to_slot(bush.links.size()); k-- > 0;) {
    Slot link = bush.links[k];
    const double flow = std::exchange(arriving_[model_.arcs[link].head], 0);
    if (flow == 0) continue;
    if (passage != passages.end() && passage->position == k) {
      const auto [position, only_link, place] = *passage++;
      if (only_link == no_slot) {
        arriving_[add_branches(place, flow, forks, allotment)] += flow;
        continue;
      }
      link = only_link;
    }
    add(link, flow);
    arriving_[model_.arcs[link].tail] += flow;
  }
  arriving_[model_.source(origin)] = 0;

  draft_.links.clear();
  cancelled_ = false;
  for (const Slot link : bush.links) {
    const Slot vertex = model_.arcs[link].head;
    if (link_from_unwritten(vertex) == no_slot) {
      write(vertex);
    } else {
      write_after_tails(vertex);
    }
  }
  draft_.flows.resize(draft_.links.size());
  std::ranges::transform(draft_.links, draft_.flows.begin(),
                         [&](Slot link) { return std::exchange(inflows_[link].flow, 0); });
  if (cancelled_) {
    if (!prune(origin, draft_)) return false;
    rescale(origin, draft_);
  }
  copy_tightly(draft_, bush);
  return !cancelled_;
}

void add_link_flows(const Bush& bush, Out link_flows) {
  for (Index k = 0; k < bush.links.size(); ++k) link_flows[bush.links[k]] += bush.flows[k];
}

}  // namespace poise
