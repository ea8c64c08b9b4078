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
  demand_.for_each_pair(origin, [&](Slot sink, double /*demand*/) { complete &= marked_[sink]; });
  set_marks(origin, bush, 0);
  return complete;
}

void BushEditor::complete(Index origin, Bush& bush, CheapestPath& cheapest) {
  set_marks(origin, bush, 1);
  draft_ = bush;
  demand_.for_each_pair(origin, [&](Slot sink, double /*demand*/) {
    for (cheapest.to(sink); !marked_[cheapest.start()];) cheapest.extend();
    for (Index k = cheapest.links().size(); k-- > 0;) {
      draft_.links.push_back(cheapest.links()[k]);
      marked_[cheapest.vertices()[k]] = 1;
    }
  });
  std::ranges::fill(marked_, 0);
  draft_.flows.resize(draft_.links.size());
  rescale(origin, draft_);
  copy_tightly(draft_, bush);
}

void BushEditor::rescale(Index origin, Bush& bush) {
  demand_.place(origin, arriving_);
  model_.list_arcs(bush.links, arcs_);
  for (Index end = bush.links.size(); end > 0;) {
    const Index last = --end;
    while (end > 0 && arcs_[end - 1].head == arcs_[last].head) --end;
    const double flow = std::exchange(arriving_[arcs_[last].head], 0);
    double rest = flow;
    double total = bush.flows[last];
    for (Index k = end; k < last; ++k) total += bush.flows[k];
    for (Index k = end; k < last && total > 0; ++k) {
      bush.flows[k] = std::min(flow * (bush.flows[k] / total), rest);
      arriving_[arcs_[k].tail] += bush.flows[k];
      rest -= bush.flows[k];
    }
    bush.flows[last] = rest;
    arriving_[arcs_[last].tail] += rest;
  }
  arriving_[model_.source(origin)] = 0;
  demand_.for_each_pair(origin, [&](Slot sink, double /*demand*/) { arriving_[sink] = 0; });
  keep_if(bush, [](Slot /*link*/, double flow) { return flow > 0; });
}

inline void BushEditor::add_inflow(Slot link, double flow) {
  Inflow& inflow = inflows_[link];
  if (inflow.flow == 0) inflow.next = std::exchange(first_inflow_[model_.arcs[link].head], link);
  inflow.flow += flow;
}

// Returns the vertex at which the branches part. The last takes what is left, so no flow is lost.
Slot BushEditor::share_out(Forks::Place place, double flow, const Forks& forks,
                           const Allotment& allotment) {
  const Index first = shares_.size();
  allotment.share_out(place, flow, shares_);
  for (Allotment::Share& share : std::span(shares_).subspan(first)) {
    share.flow = &share == &shares_.back() ? flow : std::min(share.flow, flow);
    flow -= share.flow;
  }
  return model_.arcs[forks.links(shares_.back().branch).back()].tail;
}

// Follows the demand back to the origin, and leaves the new flow into each vertex.
void BushEditor::trace_back(Index origin, const Bush& bush, std::span<const Passage> passages,
                            const Forks& forks, const Allotment& allotment) {
  demand_.place(origin, arriving_);
  for (Index k = 0; k < arcs_.size(); ++k) usual_link_[arcs_[k].head] = bush.links[k];
  Index end = arcs_.size();
  Slot latest = no_slot;
  const auto follow_usual_links = [&](Index start) {
    for (; end > start; --end) {
      const auto [tail, head] = arcs_[end - 1];
      if (head != std::exchange(latest, head)) arriving_[tail] += arriving_[head];
    }
  };
  shares_.clear();
  for (const auto& [position, link, place] : passages) {
    if (link == bush.links[position]) continue;
    follow_usual_links(position + 1);
    latest = arcs_[position].head;
    const double flow = std::exchange(arriving_[latest], 0);
    if (flow == 0) continue;
    if (link != no_slot) add_inflow(link, flow);
    const Slot start =
        link != no_slot ? model_.arcs[link].tail : share_out(place, flow, forks, allotment);
    arriving_[start] += flow;
  }
  follow_usual_links(0);
  arriving_[model_.source(origin)] = 0;
  for (const auto [branch, flow] : shares_) {
    for (const Slot link : flow > 0 ? forks.links(branch) : Slots()) {
      const Slot head = model_.arcs[link].head;
      if (link == usual_link_[head]) {
        arriving_[head] += flow;
      } else {
        add_inflow(link, flow);
      }
    }
  }
}

inline Slot BushEditor::link_from_unwritten(Slot vertex) const {
  const auto written = [&](Slot at) { return first_inflow_[at] == no_slot && arriving_[at] == 0; };
  Slot link = first_inflow_[vertex];
  while (link != no_slot && written(model_.arcs[link].tail)) link = inflows_[link].next;
  return link;
}

inline void BushEditor::write(Slot vertex) {
  Slot* const first = draft_.links.data() + written_;
  Slot* end = first;
  Slot link = std::exchange(first_inflow_[vertex], no_slot);
  for (; link != no_slot; link = inflows_[link].next) *end++ = link;
  if (end > first + 1) {
    std::ranges::sort(first, end, {}, [&](Slot one) { return std::pair(inflows_[one].flow, one); });
  }
  for (const Slot one : Slots(first, end)) {
    draft_.flows[written_++] = std::exchange(inflows_[one].flow, 0);
  }
}

// Writes the vertices from this position on that have only their usual link, if any, and returns
// the position of the first that has more.
Index BushEditor::write_usual(Index position, Lookahead next) {
  Slot* link = draft_.links.data() + written_;
  double* flow = draft_.flows.data() + written_;
  for (; position < arcs_.size(); ++position) {
    next.fetch(position);
    const Slot vertex = arcs_[position].head;
    if (first_inflow_[vertex] != no_slot) break;
    const Slot usual = std::exchange(usual_link_[vertex], no_slot);
    if (arriving_[vertex] == 0) continue;
    *link++ = usual;
    *flow++ = std::exchange(arriving_[vertex], 0);
  }
  written_ = static_cast<Index>(link - draft_.links.data());
  return position;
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
    if (const double usual = std::exchange(arriving_[vertex], 0); usual > 0) {
      add_inflow(usual_link_[vertex], usual);
    }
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

bool BushEditor::reroute(Index origin, Bush& bush, Lookahead next,
                         std::span<const Passage> passages, const Forks& forks,
                         const Allotment& allotment) {
  model_.list_arcs(bush.links, arcs_);
  trace_back(origin, bush, passages, forks, allotment);
  Index room = bush.links.size() + passages.size();
  for (const Allotment::Share& share : shares_) room += forks.links(share.branch).size();
  draft_.links.resize(room);
  draft_.flows.resize(room);
  written_ = 0;
  cancelled_ = false;
  for (Index k = write_usual(0, next); k < arcs_.size(); k = write_usual(k, next)) {
    write_after_tails(arcs_[k].head);
  }
  draft_.links.resize(written_);
  draft_.flows.resize(written_);
  if (cancelled_) {
    if (!prune(origin, draft_)) return false;
    rescale(origin, draft_);
  }
  copy_tightly(draft_, bush);
  return !cancelled_;
}

void add_link_flows(const Bush& bush, Out link_flows) {
  for (Index k = 0; k < bush.links.size(); ++k) {
    fetch_ahead(&bush.links[k]);
    fetch_ahead(&bush.flows[k]);
    link_flows[bush.links[k]] += bush.flows[k];
  }
}

}  // namespace poise
