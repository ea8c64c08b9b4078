#pragma once

#include "traffic/slot_lists.hpp"

namespace poise {

/// Links that lead from where routes part to where they meet again, the last first.
struct Branch {
  /// A hash of the links.
  std::uint64_t key = 0;
  Slots links;
  double flow = 0;
};

/// A fork is a set of branches between two nodes. All the origins whose routes part in the same way
/// face the same choice there, so a fork pools their flow, and is one simplex of branch flows.
/// A city with 100,000 pairs that have a choice has a few thousand forks.
class Forks final {
 public:
  /// Demand is laid end to end as it joins a fork. This is where some of it starts.
  struct Place {
    Slot fork = 0;
    double offset = 0;
  };

  /// Adds an origin's flows to the fork that has these branches, which must be in order of key.
  Place join(std::span<const Branch> branches, double demand, Index origin);

  /// Joins each of the `other` forks, and writes their places.
  void absorb(const Forks& other, std::vector<Place>& places);

  void clear();

  [[nodiscard]] Slot size() const { return numbering_.size(); }
  [[nodiscard]] Range branches(Slot fork) const {
    return {first_[fork], first_[fork + 1] - first_[fork]};
  }
  [[nodiscard]] Slots links(Index branch) const { return links_[branch]; }
  /// One for each branch.
  [[nodiscard]] In flows() const { return flows_; }

 private:
  friend class Allotment;

  /// The demand in a fork. One origin, drawn by lot, is the first to be given branches.
  struct Pool {
    double demand = 0;
    std::uint64_t winning_lot = 0;
    double winner_offset = 0;
  };

  Slot add_flows(std::span<const Branch> branches);
  Place add_demand(Slot fork, Pool more);

  Numbering numbering_;
  std::vector<Slot> first_{0};
  std::vector<Pool> pools_;
  std::vector<std::uint64_t> keys_;
  SlotLists links_;
  Vector flows_;
};

/// Hands the new flows of forks back to the origins. Nearly every one gets a single branch, which
/// keeps routes few.
class Allotment final {
 public:
  struct Share {
    Slot branch;
    double flow;
  };

  /// `flows` take the place of those of the forks, which must outlive this.
  Allotment(const Forks& forks, In flows);

  /// Appends the branches of the `demand` at `place`, from the least flow to the most.
  void share_out(Forks::Place place, double demand, std::vector<Share>& shares) const;

 private:
  struct Stretch {
    Slot branch;
    double end;
    /// The branch's part of the demand that is spread over all branches.
    double part;
  };

  const Forks& forks_;
  std::vector<Slot> first_{0};
  std::vector<Stretch> stretches_;
  Vector spread_;
};

}  // namespace poise
