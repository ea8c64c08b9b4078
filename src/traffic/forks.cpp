#include "traffic/forks.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"

namespace poise {

Slot Forks::add_flows(std::span<const Branch> branches) {
  std::uint64_t key = 0;
  for (const Branch& branch : branches) key = substream(key, branch.key);
  Slot fork = numbering_.add(key);
  while (fork < pools_.size() && !std::ranges::equal(this->branches(fork).of(std::span(keys_)),
                                                     branches, {}, {}, &Branch::key)) {
    fork = numbering_.add(++key);
  }
  if (fork == pools_.size()) {
    for (const Branch& branch : branches) {
      keys_.push_back(branch.key);
      links_.items.insert(links_.items.end(), branch.links.begin(), branch.links.end());
      links_.end_list();
      flows_.push_back(0);
    }
    first_.push_back(links_.size());
    pools_.emplace_back();
  }
  for (Index k = 0; k < branches.size(); ++k) flows_[first_[fork] + k] += branches[k].flow;
  return fork;
}

Forks::Place Forks::add_demand(Slot fork, Pool more) {
  Pool& pool = pools_[fork];
  const Place place{fork, pool.demand};
  if (more.winning_lot > pool.winning_lot) {
    pool.winning_lot = more.winning_lot;
    pool.winner_offset = place.offset + more.winner_offset;
  }
  pool.demand += more.demand;
  return place;
}

Forks::Place Forks::join(std::span<const Branch> branches, double demand, Index origin) {
  const Slot fork = add_flows(branches);
  return add_demand(fork, {demand, substream(numbering_.key(fork), origin), 0});
}

void Forks::absorb(const Forks& other, std::vector<Place>& places) {
  std::vector<Branch> branches;
  places.clear();
  for (Slot fork = 0; fork < other.size(); ++fork) {
    branches.clear();
    for (Slot k = other.first_[fork]; k < other.first_[fork + 1]; ++k) {
      branches.push_back({other.keys_[k], other.links_[k], other.flows_[k]});
    }
    places.push_back(add_demand(add_flows(branches), other.pools_[fork]));
  }
}

void Forks::clear() {
  numbering_.clear();
  first_.resize(1);
  pools_.clear();
  keys_.clear();
  links_.clear();
  flows_.clear();
}

// From the winner of a fork's lot on, there comes first a stretch that is spread over all the
// branches in use, and then one stretch for each branch. Origins in the first keep their choice for
// the next pass, which can then move more flow than this one did, in any direction. The lot keeps
// all forks from splitting the same few origins, whose routes would tangle into large forks that
// are slow to balance.
Allotment::Allotment(const Forks& forks, In flows) : forks_(forks) {
  for (Slot fork = 0; fork < forks.size(); ++fork) {
    const Range branches = forks.branches(fork);
    double moved = 0;
    for (Slot branch = to_slot(branches.start); branch < branches.start + branches.size; ++branch) {
      moved = std::max(moved, std::abs(flows[branch] - forks.flows()[branch]));
      if (flows[branch] > 0) stretches_.push_back({branch, 0, 0});
    }
    // A fork may have no flow at all, after a checkpoint whose fields disagree.
    if (stretches_.size() == first_.back()) stretches_.push_back({to_slot(branches.start), 0, 0});
    const auto used = std::span(stretches_).subspan(first_.back());
    first_.push_back(to_slot(stretches_.size()));
    // The largest comes last, where the rounding of the offsets matters least.
    std::ranges::sort(used, {},
                      [&](const Stretch& s) { return std::pair(flows[s.branch], s.branch); });
    double spread = 0;
    for (Stretch& stretch : used) {
      stretch.part = used.size() > 1 ? std::min(flows[stretch.branch], 32 * moved) : 0;
      spread += stretch.part;
    }
    double end = spread;
    for (Stretch& stretch : used) {
      end += flows[stretch.branch] - stretch.part;
      stretch.end = end;
      if (spread > 0) stretch.part /= spread;
    }
    used.back().end = infinity;
    spread_.push_back(spread);
  }
}

void Allotment::share_out(Forks::Place place, double demand, std::vector<Share>& shares) const {
  const auto first = std::ssize(shares);
  const Forks::Pool& pool = forks_.pools_[place.fork];
  double offset = place.offset - pool.winner_offset;
  if (offset < 0) offset += pool.demand;
  const auto before = [&](double end) { return std::clamp(end - offset, 0.0, demand); };
  const double spread = before(spread_[place.fork]);
  double covered = spread;
  double given = 0;
  for (Slot k = first_[place.fork]; k < first_[place.fork + 1]; ++k) {
    const auto& [branch, end, part] = stretches_[k];
    const double flow = spread * part + (before(end) - covered);
    covered = before(end);
    given += flow;
    if (flow > 0 || (end == infinity && given == 0))
      shares.push_back({branch, given > 0 ? flow : demand});
  }
  if (std::ssize(shares) > first + 1) {
    std::ranges::sort(shares.begin() + first, shares.end(), {},
                      [](const Share& share) { return std::pair(share.flow, share.branch); });
  }
}

}  // namespace poise
