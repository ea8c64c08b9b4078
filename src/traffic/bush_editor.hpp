#pragma once

#include "traffic/fork_finder.hpp"

namespace poise {

/// Changes the flows of a bush, and keeps its links in order. Use one for each thread.
class BushEditor final {
 public:
  /// Both must outlive this.
  BushEditor(const RoadModel& model, const Demand& demand)
      : model_(model),
        demand_(demand),
        arriving_(model.hierarchy.up.size()),
        marked_(arriving_.size()),
        usual_link_(arriving_.size(), no_slot),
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
  bool reroute(Index origin, Bush& bush, Lookahead next, std::span<const Passage> passages,
               const Forks& forks, const Allotment& allotment);

 private:
  /// The new flow of a link, and the next link into the same vertex that has one.
  struct Inflow {
    double flow = 0;
    Slot next = no_slot;
  };

  void set_marks(Index origin, const Bush& bush, std::uint8_t mark);
  void trace_back(Index origin, const Bush& bush, std::span<const Passage> passages,
                  const Forks& forks, const Allotment& allotment);
  Slot share_out(Forks::Place place, double flow, const Forks& forks, const Allotment& allotment);
  void add_inflow(Slot link, double flow);
  [[nodiscard]] Slot link_from_unwritten(Slot vertex) const;
  void write(Slot vertex);
  Index write_usual(Index position, Lookahead next);
  void write_after_tails(Slot vertex);
  void cancel_cycle();

  const RoadModel& model_;
  const Demand& demand_;
  // Between calls these five hold only their first values.
  Vector arriving_;
  std::vector<std::uint8_t> marked_;
  /// Most vertices get all that is `arriving_` by the link that brought them most before, and only
  /// the others have lists of inflows.
  std::vector<Slot> usual_link_;
  std::vector<Slot> first_inflow_;
  std::vector<Inflow> inflows_;

  /// The vertices of each link of the bush.
  std::vector<LinkEnds> arcs_;
  std::vector<Allotment::Share> shares_;
  /// Links back from a vertex that is to be written, to one that must be written before it.
  std::vector<Slot> trail_;
  std::vector<Slot> waiting_;
  bool cancelled_ = false;
  Bush draft_;
  Index written_ = 0;
};

void add_link_flows(const Bush& bush, Out link_flows);

}  // namespace poise
