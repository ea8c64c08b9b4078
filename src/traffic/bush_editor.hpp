#pragma once

#include "traffic/fork_finder.hpp"

namespace poise {

/// Changes the flows of a bush, and keeps its links in order. Use one for each thread.
class BushEditor final {
 public:
  /// The model must outlive this.
  explicit BushEditor(const RoadModel& model)
      : model_(model),
        arriving_(model.hierarchy.up.size()),
        marked_(arriving_.size()),
        first_inflow_(arriving_.size(), no_slot),
        inflows_(model.links.size()) {}

  /// Drops the links that do not lead on from the origin in the order of a bush. Returns whether
  /// the rest reach all its destinations.
  bool prune(Index origin, Bush& bush);

  /// Joins each destination that the bush does not reach to it, by a cheapest path.
  void complete(Index origin, Bush& bush, CheapestPath& cheapest);

  /// Makes the flows carry the demand. Links into the same node keep their proportions.
  void rescale(Index origin, Bush& bush);

  /// Gives the passages the branches that the `allotment` has for them. Returns false if that made
  /// a cycle, which is taken out, so that the link flows are less than those of the forks.
  bool reroute(Index origin, Bush& bush, std::span<const Passage> passages, const Forks& forks,
               const Allotment& allotment);

 private:
  /// The new flow of a link, and the next link into the same vertex that has one.
  struct Inflow {
    double flow = 0;
    Slot next = no_slot;
  };

  void set_marks(Index origin, const Bush& bush, std::uint8_t mark);
  void add(Slot link, double flow);
  Slot add_branches(Forks::Place place, double flow, const Forks& forks,
                    const Allotment& allotment);
  [[nodiscard]] Slot link_from_unwritten(Slot vertex) const;
  void write(Slot vertex);
  void write_after_tails(Slot vertex);
  void cancel_cycle();

  const RoadModel& model_;
  // Between calls these four hold only their first values.
  Vector arriving_;
  std::vector<std::uint8_t> marked_;
  std::vector<Slot> first_inflow_;
  std::vector<Inflow> inflows_;

  std::vector<Allotment::Share> shares_;
  /// Links back from a vertex that is to be written, to one that must be written before it.
  std::vector<Slot> trail_;
  std::vector<Slot> waiting_;
  bool cancelled_ = false;
  Bush draft_;
};

void add_link_flows(const Bush& bush, Out link_flows);

}  // namespace poise
