#pragma once

#include "poise/traffic/routes.hpp"
#include "traffic/cheapest_path.hpp"
#include "traffic/forks.hpp"
#include "traffic/lookahead.hpp"

namespace poise {

/// How the flow to a node of a bush arrives, if not simply by its only link: through a fork, or by
/// one `link` of several.
struct Passage {
  /// That of the bush's last link into the node.
  Slot position = 0;
  Slot link = no_slot;
  Forks::Place place = {};
};

/// A cheaper way to a node is offered if it saves more than the fraction `margin` of the cost of
/// getting there, and in all more than `saving`.
struct Worthwhile {
  double margin = 0;
  double saving = 0;

  /// Each test alone is hard to predict, so there is one branch for both.
  [[nodiscard]] bool is(double saved, double least, double flow) const {
    return std::min(saved - margin * least, flow * saved - saving) > 0;
  }
};

/// Takes a bush apart, from its far ends back to its origin. Where flow arrives in several ways, or
/// could arrive more cheaply, those ways are followed back until they meet, and make a fork. Use
/// one for each thread.
class ForkFinder final {
 public:
  /// Both must outlive this.
  ForkFinder(const RoadModel& model, CheapestPath& cheapest)
      : model_(model), cheapest_(cheapest), ends_(model.hierarchy.up.size()) {}

  /// The origin must be one of the latest search, which was at these costs.
  void find(Index origin, const Bush& bush, Lookahead next, In costs, Worthwhile worthwhile,
            Forks& forks, std::vector<Passage>& passages);

 private:
  /// Flow that has been followed back to a vertex, along these links.
  struct Strand {
    Slot vertex = 0;
    double flow = 0;
    std::vector<Slot> links;
  };

  void list_doubtful(Lookahead next, In costs, Worthwhile worthwhile);
  [[nodiscard]] Slot first_into(Slot vertex) const;
  [[nodiscard]] double flow_left(Slot vertex) const;
  void divide(Index strand);
  void step_back(Index strand);
  Slot gather();
  [[nodiscard]] double least_cost(In costs) const;
  void find_branches(Slot vertex, double flow, In costs, Worthwhile worthwhile);

  const RoadModel& model_;
  CheapestPath& cheapest_;
  const Bush* bush_ = nullptr;
  /// The vertices of each of its links.
  std::vector<LinkEnds> arcs_;
  /// Where its links into each vertex end.
  std::vector<Slot> ends_;
  /// The flow on each of its links that is in no fork yet.
  Vector left_;
  /// The vertices that may need a fork, the last first.
  std::vector<Slot> doubtful_;
  /// Only the first `strand_count_` are in use. The rest keep their memory.
  std::vector<Strand> strands_{1};
  Index strand_count_ = 0;
  std::vector<Branch> branches_;
};

}  // namespace poise
