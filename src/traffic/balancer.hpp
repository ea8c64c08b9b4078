#pragma once

#include "traffic/delay.hpp"
#include "traffic/forks.hpp"

namespace poise {

/// Moves flow between the branches of each fork until those in use cost the same.
///
/// A step on a fork is a projection onto its simplex, weighted by the slopes of the branches'
/// costs, and then a Newton step along that direction. A round steps every fork, and again those
/// that were furthest from balance. A round that raises the objective is undone, and done again
/// with steps that cannot.
class Balancer final {
 public:
  /// `delays` and `link_flows` are those of the whole network.
  Balancer(const Forks& forks, std::span<const Delay> delays, In link_flows);

  /// Returns how much the forks' trips paid above the cheapest branches, as it met them.
  double round();

  /// The links visited so far.
  [[nodiscard]] Index work() const { return work_; }
  [[nodiscard]] In branch_flows() const { return flows_; }
  /// Writes the flows of the links that lie on a branch.
  void write_link_flows(Out link_flows) const;

 private:
  /// The cost follows its tangent while the flow stays near the `anchor` at which it was exact.
  struct alignas(32) Load {
    double flow;
    double cost;
    double slope;
    double anchor;
  };

  struct Fork {
    Slot branch;
    Slot branches;
    Slot segment;
    Slot segments;
    double demand;
    double excess;
  };

  void add_fork(const Forks& forks, Slot fork, std::vector<Slot>& local,
                std::vector<std::uint64_t>& users, std::vector<Slot>& opens);
  [[nodiscard]] Delay::Tangent along(Slot segment) const;
  bool shift(Slot segment, double amount);
  double settle();
  double sweep();
  void revisit(double mean_excess);
  double step(Fork& fork);
  double step_between_two(const Fork& fork);
  double step_among_many(const Fork& fork);
  double move(const Fork& fork, In amounts, double length, double descent);
  void extrapolate();
  void spread(const Fork& fork, double factor, Out link_changes);

  std::vector<Slot> links_;
  std::vector<Delay> delays_;
  std::vector<Load> loads_;
  /// Runs of links that the same branches of a fork use, and the segments of each branch.
  SlotLists segments_;
  SlotLists branches_;
  std::vector<Fork> forks_;
  Vector flows_;

  bool careful_ = false;
  double negligible_ = 0;
  double objective_ = 0;
  Index work_ = 0;

  Vector saved_flows_;
  std::vector<Load> saved_loads_;
  Vector earlier_;
  Vector direction_;
  std::vector<Slot> unsettled_;
  std::vector<Delay::Tangent> tangents_;
  Vector amounts_;
  Vector costs_;
  Vector weights_;
  Vector changes_;
};

}  // namespace poise
