#pragma once

#include <bit>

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

  /// Into how many parts it pays to cut work on the forks, if each needs a vector over the links.
  [[nodiscard]] Index parts() const {
    return std::bit_floor(
        std::clamp<Index>(segments.items.size() / (3 * links.size() + 8192), 1, 8));
  }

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

/// Corrects the entry of `changes` with the most flow after them, so that they sum to 0. Returns
/// the greatest multiple of them that leaves no flow negative.
inline double conserve(In flows, Out changes) {
  Index pivot = 0;
  for (Index j = 1; j < flows.size(); ++j) {
    if (flows[j] + changes[j] > flows[pivot] + changes[pivot]) pivot = j;
  }
  changes[pivot] = 0;
  changes[pivot] = -std::accumulate(changes.begin(), changes.end(), 0.0);
  double room = infinity;
  for (Index j = 0; j < flows.size(); ++j) {
    if (changes[j] < 0) room = std::min(room, flows[j] / -changes[j]);
  }
  return room;
}

/// Adds `length` times the `changes`. A flow that only rounding keeps from 0 becomes 0.
inline void add_changes(Out flows, double length, In changes) {
  for (Index j = 0; j < flows.size(); ++j) {
    const double flow = flows[j] + length * changes[j];
    flows[j] = flow > 4 * epsilon * flows[j] ? flow : 0;
  }
}

}  // namespace poise
