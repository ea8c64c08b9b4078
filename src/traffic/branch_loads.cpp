#include "traffic/branch_loads.hpp"

#include "core/careful_sum.hpp"

namespace poise {

BranchLoads::BranchLoads(Segments shapes, In branch_flows, std::span<const Delay> all_delays,
                         In link_flows)
    : Segments(std::move(shapes)), flows(branch_flows.begin(), branch_flows.end()) {
  for (Fork& fork : forks) {
    for (const double flow : flows_of(fork)) fork.demand += flow;
  }
  delays.reserve(links.size());
  loads.reserve(links.size());
  for (const Slot link : links) {
    delays.push_back(all_delays[link]);
    loads.push_back({link_flows[link], 0, 0, infinity});
  }
}

double BranchLoads::settle() {
  CarefulSum objective;
  for (Index link = 0; link < loads.size(); ++link) {
    if (loads[link].flow != loads[link].anchor) anchor(link);
    objective.add(delays[link].integral(loads[link].flow, loads[link].cost));
  }
  return objective.value();
}

}  // namespace poise
