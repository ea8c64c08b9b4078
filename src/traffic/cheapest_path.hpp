#pragma once

#include "traffic/road_model.hpp"

namespace poise {

/// Follows cheapest routes backwards, a link at a time, by the distances that a search has found.
/// Use one for each thread.
class CheapestPath final {
 public:
  /// Both must outlive this.
  CheapestPath(const RoadModel& model, const RouteSearch& search)
      : model_(model),
        search_(search),
        chosen_(model.hierarchy.up.size()),
        choices_(batch_size * chosen_.size()),
        steps_(chosen_.size()) {}

  /// Turns to the latest search, which was at these costs, and then to one of its origins.
  void turn_to_search(In costs);
  void from(Index origin);

  [[nodiscard]] Distances distances() const { return distance_; }

  /// Starts a path with no links yet, which ends at a vertex that the origin can reach.
  void to(Slot vertex) {
    links_.clear();
    vertices_.assign(1, vertex);
    steps_[vertex] = 0;
  }

  /// The links so far, the last first, and the vertices back from the end to the start.
  [[nodiscard]] Slots links() const { return links_; }
  [[nodiscard]] Slots vertices() const { return vertices_; }
  [[nodiscard]] Slot start() const { return vertices_.back(); }

  /// Adds a link, unless that closes a loop: then the path starts again, and avoids it.
  void extend() {
    const Slot entry = choice(start());
    const Slot tail = model_.entering_from[entry];
    if (passes(tail)) [[unlikely]] {
      leave_loop(tail);
      to(vertices_.front());
      return;
    }
    steps_[tail] = to_slot(vertices_.size());
    vertices_.push_back(tail);
    links_.push_back(model_.entering.items[entry]);
  }

  /// The links of the path after `vertex`, the last first. There are none if it is not on the path.
  Slots after(Slot vertex) {
    const double level = distance_(vertex);
    while (!passes(vertex)) {
      if (start() == source_ || distance_(start()) < level) return {};
      extend();
    }
    return links().first(steps_[vertex]);
  }

 private:
  /// For `leave_loop`. These are known by the clock, so that nothing needs clearing.
  struct Note {
    /// When the links to the vertex were known to lead back to the origin.
    std::uint64_t rooted = 0;
    /// When the vertex was met, and the way on from it.
    std::uint64_t met = 0;
    Slot entry = 0;
  };

  [[nodiscard]] bool passes(Slot vertex) const {
    return vertices_[std::min<Index>(steps_[vertex], links_.size())] == vertex;
  }

  /// The position of the origin's link to a vertex among those of the model that are `entering`.
  Slot& choice(Slot vertex) {
    if (!chosen_[vertex]) choose(vertex);
    return choices_[first_choice_ + vertex];
  }

  void choose(Slot vertex);
  void leave_loop(Slot vertex);

  const RoadModel& model_;
  const RouteSearch& search_;
  In costs_;
  /// Neighbouring origins ask about the same vertices, so the first to ask chooses for them all.
  /// Each has its own row of the choices.
  std::vector<std::uint8_t> chosen_;
  std::vector<Slot> choices_;
  Index first_choice_ = 0;
  Distances distance_;
  Slot source_ = 0;

  std::vector<Slot> links_;
  std::vector<Slot> vertices_;
  /// The position of each vertex in `vertices_`, if it is there.
  std::vector<Slot> steps_;

  std::vector<Note> notes_;
  std::uint64_t clock_ = 0;
  std::uint64_t turned_at_ = 0;
};

}  // namespace poise
