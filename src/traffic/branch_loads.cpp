#include "traffic/branch_loads.hpp"

#include <utility>

#include "core/careful_sum.hpp"
#include "core/random.hpp"

namespace poise {
namespace {

struct LinkNotes {
  /// A hash of the branches of the present fork that use the link, until it is in a segment.
  std::uint64_t users = 0;
  /// The segment that starts with the link, if one does.
  Slot opens = no_slot;
  Slot position = no_slot;
};

void add_branch(Slots links, Slot first_segment, std::vector<LinkNotes>& notes, BranchLoads& into) {
  std::uint64_t latest = 0;
  for (const Slot link : links) {
    LinkNotes& note = notes[link];
    const std::uint64_t users = std::exchange(note.users, 0);
    if (users != 0) {
      note.opens = users == latest ? no_slot : into.segments.size();
      if (users != latest) into.segments.end_list();
      if (note.position == no_slot) {
        note.position = to_slot(into.links.size());
        into.links.push_back(link);
      }
      into.segments.items.push_back(note.position);
      ++into.segments.first.back();
    }
    if (note.opens != no_slot) into.branches.items.push_back(note.opens - first_segment);
    latest = users;
  }
  into.branches.end_list();
}

}  // namespace

BranchLoads::BranchLoads(const Forks& found, std::span<const Delay> all_delays, In link_flows)
    : flows(found.flows().begin(), found.flows().end()) {
  std::vector<LinkNotes> notes(all_delays.size());
  segments.items.reserve(found.link_count());
  for (Slot fork = 0; fork < found.size(); ++fork) {
    const auto [first, count] = found.branches(fork);
    const Slot first_segment = segments.size();
    double demand = 0;
    for (Index branch = first; branch < first + count; ++branch) {
      demand += flows[branch];
      const std::uint64_t key = substream(0, branch) | 1U;
      for (const Slot link : found.links(branch)) notes[link].users += key;
    }
    for (Index branch = first; branch < first + count; ++branch) {
      add_branch(found.links(branch), first_segment, notes, *this);
    }
    forks.push_back(
        {to_slot(first), to_slot(count), first_segment, segments.size() - first_segment, demand});
    most_branches = std::max(most_branches, count);
    most_segments = std::max<Index>(most_segments, forks.back().segments);
  }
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
