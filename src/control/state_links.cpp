#include "control/state_links.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "control/row_slices.hpp"

namespace poise {
namespace {

constexpr Index together = 4;
constexpr Index none = ~Index{0};
// An entry of a band costs about a quarter of one that must be looked up.
constexpr Index most_padding = 3;

// Calls `body(pair, next, probability)` on the ways out of a state.
template <class Body>
void for_each_way(const TabularMDP& mdp, Index state, const Body& body) {
  for (Index pair = state * mdp.actions(); pair < (state + 1) * mdp.actions(); ++pair) {
    const In chances = mdp.transitions().line(pair);
    const auto positions = mdp.transitions().positions(pair);
    for (Index p = 0; p < chances.size(); ++p) {
      body(pair, static_cast<Index>(positions[p]), chances[p]);
    }
  }
}

// Counts the links into each state. Several actions that join the same two states share one, so the
// ways out of a state must come together.
class LinkCount final {
 public:
  explicit LinkCount(Index states) : into_(states) {}

  void add(Index from, Index to) {
    if (std::exchange(into_[to].last_source, from) == from) return;
    ++into_[to].count;
    ++total_;
  }
  Index operator[](Index state) const { return into_[state].count; }
  [[nodiscard]] Index total() const { return total_; }

 private:
  struct Links {
    Index count = 0;
    Index last_source = none;
  };
  std::vector<Links> into_;
  Index total_ = 0;
};

// What one state and action adds to an entry, for each unit of its probability under the policy.
struct Contribution {
  Contribution(Index to_entry, Index from_pair, double chance)
      : entry(static_cast<std::uint32_t>(to_entry)),
        pair(static_cast<std::uint32_t>(from_pair)),
        probability(chance) {}

  std::uint32_t entry;
  std::uint32_t pair;
  double probability;
};

// Returns false if that would take more than `most` entries.
bool lay_in_bands(const TabularMDP& mdp, Index most, StateLinks& links,
                  std::vector<Contribution>& shares) {
  const auto column = [](Index from, Index to) {
    return static_cast<std::uint32_t>(from + band_rows - to % band_rows);
  };
  // In this order a new band goes near the end of its block's list.
  std::sort(links.states.begin(), links.states.end());
  std::vector<std::vector<std::uint32_t>> blocks((mdp.states() + band_rows - 1) / band_rows);
  Index entries = blocks.size() * band_rows;
  for (const Index from : links.states) {
    for_each_way(mdp, from, [&](Index /*pair*/, Index to, double /*probability*/) {
      std::vector<std::uint32_t>& bands = blocks[to / band_rows];
      const auto at = std::lower_bound(bands.begin(), bands.end(), column(from, to));
      if (at != bands.end() && *at == column(from, to)) return;
      bands.insert(at, column(from, to));
      entries += band_rows;
    });
    if (entries > most) return false;
  }
  std::vector<std::uint32_t>& columns = links.matrix.columns;
  for (const std::vector<std::uint32_t>& bands : blocks) {
    columns.insert(columns.end(), bands.begin(), bands.end());
    links.matrix.ends.push_back(columns.size());
  }
  links.entries = columns.size() * band_rows;
  for (const Index from : links.states) {
    for_each_way(mdp, from, [&](Index pair, Index to, double probability) {
      const std::vector<std::uint32_t>& bands = blocks[to / band_rows];
      const auto later =
          bands.end() - std::lower_bound(bands.begin(), bands.end(), column(from, to));
      const Index band = links.matrix.ends[to / band_rows] - static_cast<Index>(later);
      shares.emplace_back(band * band_rows + to % band_rows, pair, probability);
    });
  }
  links.states.resize(mdp.states());
  std::iota(links.states.begin(), links.states.end(), 0);
  return true;
}

void lay_in_slices(const TabularMDP& mdp, const LinkCount& counts, StateLinks& links,
                   std::vector<Contribution>& shares) {
  std::vector<Index>& states = links.states;
  std::stable_sort(states.begin(), states.end(),
                   [&](Index a, Index b) { return counts[a] > counts[b]; });
  std::vector<Index> first_entry(mdp.states());
  Index end = 0;
  for (Index place = 0; place < states.size(); place += together) {
    for (Index k = 0; k < together && place + k < states.size(); ++k) {
      first_entry[states[place + k]] = end + k;
    }
    end += together * counts[states[place]];
    links.matrix.ends.push_back(end);
  }
  links.matrix.columns.resize(end);
  links.entries = end;
  LinkCount so_far(mdp.states());
  for (Index place = 0; place < states.size(); ++place) {
    for_each_way(mdp, states[place], [&](Index pair, Index to, double probability) {
      so_far.add(states[place], to);
      const Index entry = first_entry[to] + together * (so_far[to] - 1);
      links.matrix.columns[entry] = static_cast<std::uint32_t>(place);
      shares.emplace_back(entry, pair, probability);
    });
  }
}

}  // namespace

StateLinks::StateLinks(const TabularMDP& mdp) {
  std::vector<bool> reached(mdp.states());
  for (Index s = 0; s < mdp.states(); ++s) {
    reached[s] = mdp.start()[s] > 0;
    if (reached[s]) states.push_back(s);
  }
  LinkCount counts(mdp.states());
  arrivals.assign((mdp.states() + band_rows - 1) / band_rows, none);
  for (Index k = 0, step = 0, step_end = states.size(); k < states.size(); ++k) {
    if (k == step_end) {
      ++step;
      step_end = states.size();
    }
    const Index from = states[k];
    arrivals[from / band_rows] = std::min(arrivals[from / band_rows], step);
    for_each_way(mdp, from, [&](Index /*pair*/, Index to, double /*probability*/) {
      counts.add(from, to);
      if (!reached[to]) states.push_back(to);
      reached[to] = true;
    });
  }
  std::vector<Contribution> shares;
  shares.reserve(mdp.transitions().values().size());
  banded = lay_in_bands(mdp, most_padding * counts.total(), *this, shares);
  if (!banded) lay_in_slices(mdp, counts, *this, shares);
  weighing = slices_of(entries, [&](auto put) {
    for (const auto& [entry, pair, probability] : shares) put(entry, pair, probability);
  });
}

}  // namespace poise
