#pragma once

#include "traffic/trades.hpp"

namespace poise {

/// Forks that share steep links undo each other's steps. This is Newton's step on all of them at
/// once, with each trade stopping where a branch is empty.
class JointStep final {
 public:
  explicit JointStep(int threads) : threads_(threads) {}

  /// It stops early if the trips would pay only `enough` above the cheapest branches, and otherwise
  /// tries harder each time. The costs must be exact, and are left so. Returns the links visited.
  Index take(BranchLoads& state, double enough);

 private:
  /// The best share of some amounts, and by how much it lowers the objective, to second order.
  struct Outlook {
    double share = 0;
    double gain = 0;
  };

  bool damp();
  Outlook outlook(const BranchLoads& state, In amounts);
  Outlook shorten(const BranchLoads& state);
  void make_trades(BranchLoads& state, double share);

  int threads_;
  Trades trades_;
  Index taken_ = 0;
  /// A factor on the damping, which rises after a step that had to be shortened.
  double caution_ = 3;
  /// How many times all trades have been visited in this step.
  Index visits_ = 0;
  // One of each for each trade.
  Vector slopes_;
  Vector newton_;
  Vector amounts_;

  Vector link_changes_;
};

}  // namespace poise
