#pragma once

#include "traffic/delay.hpp"
#include "traffic/segments.hpp"

namespace poise {

/// The flows of some forks' branches, and the flows and costs of the links that those use.
struct BranchLoads : Segments {
  /// The cost follows its tangent while the flow stays near the `anchor` at which it was exact.
  struct alignas(32) Load {
    double flow;
    double cost;
    double slope;
    double anchor;
  };

  /// `all_delays` and `link_flows` are those of the whole network.
  BranchLoads(Segments shapes, In branch_flows, std::span<const Delay> all_delays, In link_flows);

  [[nodiscard]] Out flows_of(const Fork& fork) {
    return Out(flows).subspan(fork.branch, fork.branches);
  }

  [[nodiscard]] Delay::Tangent along(Slot segment) const {
    Delay::Tangent sum{0, 0};
    for (const Slot link : segments[segment]) {
      sum.cost += loads[link].cost;
      sum.slope += loads[link].slope;
    }
    return sum;
  }

  /// Adds to the flow of a segment. A link whose flow strays from its anchor by the fraction
  /// `reach` gets its exact cost, and then the answer is true.
  bool shift(Slot segment, double amount, double reach) {
    bool strayed = false;
    for (const Slot link : segments[segment]) {
      Load& load = loads[link];
      load.flow += amount;
      if (std::abs(load.flow - load.anchor) < reach * load.anchor) [[likely]] {
        load.cost += load.slope * amount;
      } else {
        anchor(link);
        strayed = true;
      }
    }
    return strayed;
  }

  void anchor(Index link) {
    const double flow = loads[link].flow;
    const auto [cost, slope] = delays[link].tangent(flow);
    loads[link] = {flow, cost, slope, flow};
  }

  /// Makes every cost exact, and returns the objective over these links.
  double settle();

  Vector flows;
  /// One of each for each of the `links`.
  std::vector<Delay> delays;
  std::vector<Load> loads;
};

/// A flow that only rounding keeps from 0 becomes 0.
inline void add_change(double& flow, double change) {
  flow = flow + change > 4 * epsilon * flow ? flow + change : 0;
}

}  // namespace poise
