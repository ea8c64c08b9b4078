#include "traffic/route_editor.hpp"

#include <algorithm>
#include <utility>

#include "core/random.hpp"

namespace poise {
namespace {

std::uint64_t key_of(Slots links) {
  std::uint64_t key = 0;
  for (const Slot link : links) key += substream(0, link);
  return key;
}

// Puts branches in order of key, and merges those that are the same.
void pool(std::vector<Branch>& branches) {
  for (Branch& branch : branches) branch.key = key_of(branch.links);
  Index count = 0;
  for (Index k = 0; k < branches.size(); ++k) {
    const Branch branch = branches[k];
    Index at = count;
    while (at > 0 && branches[at - 1].key > branch.key) --at;
    if (at > 0 && branches[at - 1].key == branch.key) {
      branches[at - 1].flow += branch.flow;
      continue;
    }
    for (Index later = count++; later > at; --later) branches[later] = branches[later - 1];
    branches[at] = branch;
  }
  branches.resize(count);
}

}  // namespace

RouteEditor::RouteEditor(std::span<const LinkEnds> links, Index nodes)
    : links_(links), marks_(nodes) {}

std::span<Slot> RouteEditor::without_loops(std::span<Slot> route) {
  // A node's mark is one more than the number of links that lead up to it.
  const std::uint64_t floor = std::exchange(floor_, floor_ + route.size() + 1);
  marks_[links_[route.front()].tail] = floor + 1;
  Index size = 0;
  for (const Slot link : route) {
    std::uint64_t& mark = marks_[links_[link].head];
    if (mark <= floor) [[likely]] {
      route[size++] = link;
      mark = floor + size + 1;
    } else {
      while (size >= mark - floor) marks_[links_[route[--size]].head] = 0;
    }
  }
  return route.first(size);
}

// All routes share their first `head` links and their last `tail`. For the node after the p-th link
// between those on the first route, this counts the other routes that visit it, and notes after how
// many links each does. A route that visits such nodes in another order counts for only some.
void RouteEditor::find_meetings(std::span<const Branch> routes, Index head, Index tail) {
  const Index length = routes[0].links.size() - head - tail;
  const std::uint64_t floor = std::exchange(floor_, floor_ + length);
  meetings_.resize(routes.size() * length);
  visits_.assign(length, 1);
  for (Index p = 0; p < length; ++p) {
    marks_[links_[routes[0].links[head + p]].head] = floor + p + 1;
    meetings_[p] = to_slot(head + p + 1);
  }
  for (Index r = 1; r < routes.size(); ++r) {
    const Slots links = routes[r].links;
    std::uint64_t latest = floor;
    for (Index k = head; k < links.size() - tail; ++k) {
      const std::uint64_t mark = marks_[links_[links[k]].head];
      if (mark <= latest) continue;
      latest = mark;
      ++visits_[mark - floor - 1];
      meetings_[r * length + (mark - floor - 1)] = to_slot(k + 1);
    }
  }
}

void RouteEditor::split(std::span<const Branch> routes, double demand, Slot first_route,
                        Forks& forks, std::vector<Passage>& passages) {
  const Slots first = routes[0].links;
  Index head = first.size();
  Index tail = first.size();
  for (const Branch& other : routes.subspan(1)) {
    const Slots links = other.links;
    head = static_cast<Index>(std::ranges::mismatch(first.first(head), links).in1 - first.begin());
    const auto back = first.last(tail);
    tail = static_cast<Index>(
        std::mismatch(back.rbegin(), back.rend(), links.rbegin(), links.rend()).first - back.rbegin());
  }
  if (head == first.size()) return;
  find_meetings(routes, head, tail);

  const Index length = visits_.size();
  cuts_.assign(routes.size(), to_slot(head));
  for (Index p = 0; p < length; ++p) {
    if (visits_[p] != routes.size()) continue;
    const auto piece = [&](Index r) {
      return routes[r].links.subspan(cuts_[r], meetings_[r * length + p] - cuts_[r]);
    };
    bool shared = piece(0).size() == 1;
    for (Index r = 1; r < routes.size() && shared; ++r) shared = piece(r)[0] == piece(0)[0];
    if (!shared) {
      branches_.clear();
      for (Index r = 0; r < routes.size(); ++r) branches_.push_back({0, piece(r), routes[r].flow});
      pool(branches_);
      passages.push_back({first_route, cuts_[0], meetings_[p], forks.join(branches_, demand)});
    }
    for (Index r = 0; r < routes.size(); ++r) cuts_[r] = meetings_[r * length + p];
  }
}

// The most flow that can take the present branch of every passage, which it then uses up. A last
// branch takes whatever is left, so that the routes carry exactly the demand.
double RouteEditor::next_flow(double unassigned) {
  double flow = unassigned;
  for (const Cursor& cursor : cursors_) {
    if (cursor.share < cursor.last) flow = std::min(flow, cursor.left);
  }
  for (Cursor& cursor : cursors_) {
    cursor.left -= flow;
    if (cursor.share < cursor.last && cursor.left <= 8 * epsilon * shares_[cursor.share].flow) {
      cursor.left = shares_[++cursor.share].flow;
    }
  }
  return flow;
}

void RouteEditor::keep(const RoutesFrom& from, std::span<const Route> old, Slots links, double flow,
                       std::vector<Route>& into) {
  for (const Route& route : old) {
    if (!std::ranges::equal(from.links_of(route), links)) continue;
    into.push_back({route.destination, flow, route.start, route.size});
    return;
  }
  into.push_back({old[0].destination, flow, to_slot(from.links.size() + added_.size()),
                  to_slot(links.size())});
  added_.insert(added_.end(), links.begin(), links.end());
}

bool RouteEditor::splice(const RoutesFrom& from, std::span<const Route> old, double demand,
                         std::span<const Passage> passages, const Forks& forks,
                         const Allotment& allotment, std::vector<Route>& into) {
  shares_.clear();
  cursors_.clear();
  for (const Passage& passage : passages) {
    const Index first = shares_.size();
    allotment.share_out(passage.place, demand, shares_);
    cursors_.push_back({first, shares_.size() - 1, shares_[first].flow});
  }
  const Slots frame = from.links_of(old[0]);
  bool whole = true;
  for (double unassigned = demand; unassigned > 0;) {
    route_.clear();
    Index copied = 0;
    for (Index k = 0; k < passages.size(); ++k) {
      const Slots branch = forks.links(shares_[cursors_[k].share].branch);
      route_.insert(route_.end(), frame.data() + copied, frame.data() + passages[k].start);
      route_.insert(route_.end(), branch.begin(), branch.end());
      copied = passages[k].end;
    }
    route_.insert(route_.end(), frame.data() + copied, frame.data() + frame.size());
    // Branches that came from different routes may cross.
    const Slots links = passages.size() > 1 ? without_loops(route_) : route_;
    whole = whole && links.size() == route_.size();
    const double flow = next_flow(unassigned);
    unassigned -= flow;
    keep(from, old, links, flow, into);
  }
  return whole;
}

}  // namespace poise
