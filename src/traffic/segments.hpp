#pragma once

#include "traffic/forks.hpp"

namespace poise {

/// The links of some forks, grouped in segments: runs that the same branches use.
class Segments {
 public:
  /// The first of a fork's branches and segments, and how many there are. Its `demand` is left
  /// to `BranchLoads`, as more may yet join it.
  struct Fork {
    Slot branch;
    Slot branches;
    Slot segment;
    Slot segments;
    double demand;
  };

  /// Takes in those of the forks that are new, from a network with so many links.
  void extend(const Forks& found, Index network_links);

  [[nodiscard]] Index links_in(const Fork& fork) const {
    return segments.first[fork.segment + fork.segments] - segments.first[fork.segment];
  }

  /// Writes the change in each segment of a fork that these changes in its branches make.
  void segment_changes(const Fork& fork, In changes, Out amounts) const {
    std::fill_n(amounts.begin(), fork.segments, 0);
    for (Slot j = 0; j < fork.branches; ++j) {
      if (changes[j] == 0) continue;
      for (const Slot k : branches[fork.branch + j]) amounts[k] += changes[j];
    }
  }

  std::vector<Fork> forks;
  /// The segments of each branch, counted from the first of its fork.
  SlotLists branches;
  /// The links of each segment, as positions in `links`.
  SlotLists segments;
  std::vector<Slot> links;
  Index most_branches = 0;
  Index most_segments = 0;

 private:
  struct LinkNotes {
    /// A hash of the branches of the present fork that use the link, until it is in a segment.
    std::uint64_t users = 0;
    /// The segment that starts with the link, if one does.
    Slot opens = no_slot;
    Slot position = no_slot;
  };

  void add_branch(Slots branch, Slot first_segment);

  std::vector<LinkNotes> notes_;
};

}  // namespace poise
