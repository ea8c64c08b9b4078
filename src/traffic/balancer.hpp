#pragma once

#include "traffic/joint_step.hpp"

namespace poise {

/// Moves flow between the branches of each fork until those in use cost the same.
///
/// A step on a fork is a projection onto its simplex, weighted by the slopes of the branches'
/// costs, or a swap between two branches if that promises more, with Newton's step length. A round
/// steps every fork, and again those that were furthest from balance. From the third on, it
/// begins with a `JointStep`. A round that raises the objective is undone, and done again with
/// steps that cannot.
class Balancer final {
 public:
  Balancer(BranchLoads state, int threads);

  /// Returns how much the forks' trips paid above the cheapest branches, as it met them. It takes
  /// no pains to bring that below `enough`.
  double round(double enough);

  /// Leaves a trace of flow on each new branch that has drawn none, so that it lasts into the next
  /// pass. Otherwise two crowded links can take turns to look cheap, for many passes.
  void keep_offers();

  /// The links visited so far.
  [[nodiscard]] Index work() const { return work_; }
  [[nodiscard]] In branch_flows() const { return state_.flows; }
  /// Writes the flows of the links that lie on a branch.
  void write_link_flows(Out link_flows) const;

 private:
  using Fork = BranchLoads::Fork;

  /// A `gain` is the fall in the objective that its second-order model predicts.
  struct Swap {
    Slot from = 0;
    Slot to = 0;
    double gain = 0;
    /// How many branches could give flow.
    Slot rivals = 0;
  };
  struct Newton {
    double length = 0;
    double descent = 0;
    double gain = 0;
  };

  void save();
  bool settle_or_restore(double rise);
  double sweep();
  void revisit(double mean_excess);
  double step(Index fork);
  double step_between_two(const Fork& fork);
  double step_among_many(const Fork& fork);
  double price_branches(const Fork& fork);
  void aim_at_projection(const Fork& fork, double excess);
  Swap best_swap(const Fork& fork);
  Newton newton_step(const Fork& fork);
  double move(const Fork& fork, In amounts, double length, double descent);

  BranchLoads state_;
  JointStep joint_step_;
  Index rounds_ = 0;
  double objective_;
  /// Whether costs are always exact, and no step passes the least objective along its direction.
  bool careful_ = false;
  /// A share of a fork's demand that may stay on a dear branch. A concave cost can be too dear with
  /// any flow that a double can tell from none, and too cheap with none.
  double trace_ = 0;
  Index work_ = 0;

  /// Which branches had no flow at first.
  std::vector<bool> offered_;
  Vector saved_flows_;
  std::vector<BranchLoads::Load> saved_loads_;
  Vector excess_;
  std::vector<Slot> unsettled_;
  std::vector<Delay::Tangent> tangents_;
  Vector amounts_;
  Vector costs_;
  Vector weights_;
  Vector changes_;
};

}  // namespace poise
