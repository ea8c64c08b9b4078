#include "traffic/segments.hpp"

#include <utility>

#include "core/random.hpp"

namespace poise {

void Segments::add_branch(Slots branch, Slot first_segment) {
  std::uint64_t latest = 0;
  for (const Slot link : branch) {
    LinkNotes& note = notes_[link];
    const std::uint64_t users = std::exchange(note.users, 0);
    if (users != 0) {
      note.opens = users == latest ? no_slot : segments.size();
      if (users != latest) segments.end_list();
      if (note.position == no_slot) {
        note.position = to_slot(links.size());
        links.push_back(link);
      }
      segments.items.push_back(note.position);
      ++segments.first.back();
    }
    if (note.opens != no_slot) branches.items.push_back(note.opens - first_segment);
    latest = users;
  }
  branches.end_list();
}

void Segments::extend(const Forks& found, Index network_links) {
  notes_.resize(network_links);
  for (Slot fork = to_slot(forks.size()); fork < found.size(); ++fork) {
    const auto [first, count] = found.branches(fork);
    const Slot first_segment = segments.size();
    for (Index branch = first; branch < first + count; ++branch) {
      const std::uint64_t key = substream(0, branch) | 1U;
      for (const Slot link : found.links(branch)) notes_[link].users += key;
    }
    for (Index branch = first; branch < first + count; ++branch) {
      add_branch(found.links(branch), first_segment);
    }
    forks.push_back(
        {to_slot(first), to_slot(count), first_segment, segments.size() - first_segment, 0});
    most_branches = std::max(most_branches, count);
    most_segments = std::max<Index>(most_segments, forks.back().segments);
  }
}

}  // namespace poise
