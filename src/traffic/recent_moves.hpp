#pragma once

#include <deque>

#include "traffic/branch_loads.hpp"

namespace poise {

/// What the last few rounds did to the flows. Each move mixes a slow drift with quick corrections,
/// and the right combination of several cancels the corrections.
class RecentMoves final {
 public:
  void add(In branch_changes, In link_changes);
  void clear() { moves_.clear(); }
  [[nodiscard]] Index size() const { return moves_.size(); }

  /// Writes the combination of the changes in branches that, to second order and with no regard
  /// for empty branches, lowers the objective most.
  void combine(const BranchLoads& state, int threads, Out branch_changes) const;

 private:
  struct Move {
    Vector branches;
    Vector links;
  };

  [[nodiscard]] Vector products(const BranchLoads& state, Range links) const;

  std::deque<Move> moves_;  // the latest first
};

}  // namespace poise
