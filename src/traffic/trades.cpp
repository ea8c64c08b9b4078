#include "traffic/trades.hpp"

#include <utility>

namespace poise {

void Trades::add(const BranchLoads& state, const BranchLoads::Fork& fork, Trade trade) {
  const std::array sides{state.branches[trade.branch], state.branches[trade.pivot]};
  for (const Slots side : sides) {
    for (const Slot k : side) ++users_[k];
  }
  std::vector<Slot>& links = links_.items;
  const Index first = links.size();
  links.resize(first + 2 * state.links_in(fork), to_slot(state.loads.size()));
  Index longest = 0;
  for (const Index side : {0, 1}) {
    Index count = 0;
    double cost = 0;
    for (const Slot k : sides[side]) {
      if (std::exchange(users_[k], 0) != 1) continue;
      for (const Slot link : state.segments[fork.segment + k]) {
        links[first + 2 * count++ + side] = link;
        cost += state.loads[link].cost;
        trade.slope += state.loads[link].slope;
      }
    }
    trade.saving = cost - trade.saving;
    longest = std::max(longest, count);
  }
  links.resize(first + 2 * longest);
  links_.end_list();
  trades_.push_back(trade);
}

void Trades::list(const BranchLoads& state) {
  trades_.clear();
  links_.clear();
  users_.resize(state.most_segments);
  for (const BranchLoads::Fork& fork : state.forks) {
    const In flows = In(state.flows).subspan(fork.branch, fork.branches);
    const Slot pivot = to_slot(std::ranges::max_element(flows) - flows.begin());
    // A mere trace stays out. It can matter on a concave link, whose cost is nothing like linear.
    const auto in_use = [&](double flow) { return flow > 1e-9 * flows[pivot]; };
    const auto others = static_cast<double>(std::ranges::count_if(flows, in_use) - 1);
    for (Slot j = 0; j < fork.branches; ++j) {
      if (j == pivot || !in_use(flows[j])) continue;
      add(state, fork,
          {fork.branch + j, fork.branch + pivot, 0, 0, -flows[j], flows[pivot] / others});
    }
  }
  slopes_.resize(state.loads.size() + 1);
  std::ranges::transform(state.loads, slopes_.begin(), &BranchLoads::Load::slope);
}

void Trades::link_changes(In amounts, Vector& changes) const {
  changes.assign(slopes_.size(), 0);
  for (Index k = 0; k < size(); ++k) {
    for_each_pair(k, [&, amount = amounts[k]](Slot gaining, Slot losing) {
      changes[gaining] += amount;
      changes[losing] -= amount;
    });
  }
  changes.pop_back();
}

}  // namespace poise
