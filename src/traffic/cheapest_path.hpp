#pragma once

#include "traffic/road_model.hpp"

namespace poise {

/// Follows cheapest routes backwards, a link at a time, by the distances that a search has found.
/// Use one for each thread.
class CheapestPath final {
 public:
  /// Both must outlive this.
  CheapestPath(const RoadModel& model, const RouteSearch& search)
      : model_(model), search_(search), notes_(model.hierarchy.up.size()) {}

  /// Turns to an origin of the latest search, which was at these costs.
  void from(Index origin, In costs);

  [[nodiscard]] double distance(Slot vertex) const { return search_.distance(lane_, vertex); }

  /// Starts a path with no links yet, which ends at a vertex that the origin can reach.
  void to(Slot vertex) {
    links_.clear();
    start_ = end_ = vertex;
    notes_[vertex].path = ++clock_;
    notes_[vertex].links = 0;
  }

  /// The links so far, the last first, and the vertex that they start from.
  [[nodiscard]] Slots links() const { return links_; }
  [[nodiscard]] Slot start() const { return start_; }

  /// Adds a link, unless that closes a loop: then the path starts again, and avoids it.
  void extend() {
    Note& here = notes_[start_];
    if (here.origin != turned_at_) choose_link(start_);
    Note& before = notes_[here.tail];
    if (before.path == clock_) [[unlikely]] {
      leave_loop(here.tail);
      to(end_);
      return;
    }
    links_.push_back(here.link);
    start_ = here.tail;
    before.path = clock_;
    before.links = to_slot(links_.size());
  }

  /// The links of the path after `vertex`, the last first. There are none if it is not on the path.
  Slots after(Slot vertex) {
    const double level = distance(vertex);
    while (notes_[vertex].path != clock_) {
      if (start_ == source_ || distance(start_) < level) return {};
      extend();
    }
    return links().first(notes_[vertex].links);
  }

 private:
  /// The link into a vertex is that of one origin, and the count of links after it is that of one
  /// path. Both are known by the clock, so that nothing needs clearing.
  struct Note {
    std::uint64_t origin = 0;
    std::uint64_t path = 0;
    Slot link = 0;
    Slot tail = 0;
    Slot links = 0;
    /// Whether the links are known to lead back to the origin.
    bool rooted = false;
  };

  void set_link(Slot vertex, Slot link, Slot tail, bool rooted);
  void choose_link(Slot vertex);
  void leave_loop(Slot vertex);

  const RoadModel& model_;
  const RouteSearch& search_;
  std::vector<Note> notes_;
  std::uint64_t clock_ = 0;
  std::uint64_t turned_at_ = 0;
  In costs_;
  Index lane_ = 0;
  Slot source_ = 0;
  Slot start_ = 0;
  Slot end_ = 0;
  std::vector<Slot> links_;
};

}  // namespace poise
