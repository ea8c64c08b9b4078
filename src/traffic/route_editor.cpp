#include "traffic/route_editor.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/random.hpp"

namespace poise {
namespace {

std::uint64_t key_of(Slots links) {
  std::uint64_t key = 0;
  for (const Slot link : links) key += substream(0, link);
  return key;
}

constexpr Index stride = 4;

bool same_stride(const Slot* a, const Slot* b) {
  return std::memcmp(a, b, stride * sizeof(Slot)) == 0;
}

// How many links two routes share at their starts, and at their ends.
Index common_head(Slots a, Slots b) {
  const Index most = std::min(a.size(), b.size());
  Index count = 0;
  while (count + stride <= most && same_stride(&a[count], &b[count])) count += stride;
  while (count < most && a[count] == b[count]) ++count;
  return count;
}

Index common_tail(Slots a, Slots b) {
  const Index most = std::min(a.size(), b.size());
  const auto last = [](Slots links, Index count) { return links.last(count).data(); };
  Index count = 0;
  while (count + stride <= most && same_stride(last(a, count + stride), last(b, count + stride))) {
    count += stride;
  }
  while (count < most && *last(a, count + 1) == *last(b, count + 1)) ++count;
  return count;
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

// Marks the node after the p-th link with p + 1 more than what it returns.
std::uint64_t RouteEditor::mark_heads(Slots links) {
  const std::uint64_t floor = floor_;
  std::uint64_t mark = floor;
  for (const Slot link : links) marks_[links_[link].head] = ++mark;
  floor_ = mark;
  return floor;
}

template <class Found>
void RouteEditor::split_two(const Branch& first, const Branch& second, Index head, Index tail,
                            const Found& found) {
  const Slots a = first.links.first(first.links.size() - tail);
  const Slots b = second.links.first(second.links.size() - tail);
  const std::uint64_t floor = mark_heads(a.subspan(head)) - head;
  branches_.resize(2);
  for (Index i = head, j = head; i < a.size();) {
    Index b_end = j;
    while (marks_[links_[b[b_end]].head] <= floor + i) ++b_end;
    const Index a_end = marks_[links_[b[b_end++]].head] - floor;
    const Slots one = a.subspan(i, a_end - i);
    const Slots other = b.subspan(j, b_end - j);
    branches_[0] = {key_of(one), one, first.flow};
    branches_[1] = {key_of(other), other, second.flow};
    if (branches_[0].key > branches_[1].key) std::swap(branches_[0], branches_[1]);
    found(i, a_end);
    const Index shared = common_head(a.subspan(a_end), b.subspan(b_end));
    i = a_end + shared;
    j = b_end + shared;
  }
}

// For the node after each link of the first route, but for its `head` and `tail`, this counts the
// routes that visit it, and notes after how many links each does. A route that visits such nodes in
// another order counts for only some.
void RouteEditor::find_meetings(std::span<const Branch> routes, Index head, Index tail) {
  const Index length = routes[0].links.size() - head - tail;
  const std::uint64_t floor = mark_heads(routes[0].links.subspan(head, length));
  meetings_.resize(routes.size() * length);
  std::iota(meetings_.data(), meetings_.data() + length, to_slot(head + 1));
  visits_.assign(length, 1);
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

template <class Found>
void RouteEditor::split_many(std::span<const Branch> routes, Index head, Index tail,
                             const Found& found) {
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
      found(cuts_[0], meetings_[p]);
    }
    for (Index r = 0; r < routes.size(); ++r) cuts_[r] = meetings_[r * length + p];
  }
}

void RouteEditor::split(std::span<const Branch> routes, double demand, Slot first_route,
                        Forks& forks, std::vector<Passage>& passages) {
  const Slots first = routes[0].links;
  Index head = first.size();
  Index tail = first.size();
  for (const Branch& other : routes.subspan(1)) {
    head = common_head(first.first(head), other.links);
    tail = common_tail(first.last(tail), other.links);
  }
  if (head == first.size()) return;
  const std::uint64_t pair = (std::uint64_t{first.front()} << 32U) | first.back();
  const auto found = [&](Index start, Index end) {
    passages.push_back(
        {first_route, to_slot(start), to_slot(end), forks.join(branches_, demand, pair)});
  };
  if (routes.size() == 2) {
    split_two(routes[0], routes[1], head, tail, found);
  } else {
    split_many(routes, head, tail, found);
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
  bool stays = shares_.size() == passages.size();
  for (Index k = 0; k < passages.size() && stays; ++k) {
    const Slots held = frame.subspan(passages[k].start, passages[k].end - passages[k].start);
    const Slots given = forks.links(shares_[k].branch);
    stays = held.size() == given.size() && common_head(held, given) == held.size();
  }
  if (stays) {
    into.push_back({old[0].destination, demand, old[0].start, old[0].size});
    return true;
  }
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
