#include "control/occupancy.hpp"

#include "core/vectors.hpp"

namespace poise {
namespace {

constexpr Index together = 4;
constexpr Index unreached = ~Index{0};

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

}  // namespace

Occupancy::Occupancy(const TabularMDP& mdp, Poll poll) : mdp_(mdp), poll_(std::move(poll)) {
  std::vector<bool> reached(mdp.states());
  for (Index s = 0; s < mdp.states(); ++s) {
    reached[s] = mdp.start()[s] > 0;
    if (reached[s]) states_.push_back(s);
  }
  // Several actions that join the same two states share a link.
  std::vector<Index> links(mdp.states());
  std::vector<Index> last_source(mdp.states(), unreached);
  const auto link = [&](Index from, Index to) {
    if (last_source[to] != from) ++links[to];
    last_source[to] = from;
  };
  for (Index k = 0; k < states_.size(); ++k) {
    const Index from = states_[k];
    for_each_way(mdp, from, [&](Index /*pair*/, Index to, double /*probability*/) {
      link(from, to);
      if (!reached[to]) states_.push_back(to);
      reached[to] = true;
    });
  }
  std::stable_sort(states_.begin(), states_.end(),
                   [&](Index a, Index b) { return links[a] > links[b]; });

  std::vector<Index> first_link(mdp.states());
  Index end = 0;
  for (Index place = 0; place < states_.size(); place += together) {
    for (Index k = 0; k < together && place + k < states_.size(); ++k) {
      first_link[states_[place + k]] = end + k;
    }
    end += together * links[states_[place]];
    links_.ends.push_back(end);
  }
  contributions_.reserve(mdp.transitions().values().size());
  links_.columns.resize(end);
  links_.values.resize(end);
  std::fill(links.begin(), links.end(), 0);
  std::fill(last_source.begin(), last_source.end(), unreached);
  for (Index place = 0; place < states_.size(); ++place) {
    for_each_way(mdp, states_[place], [&](Index pair, Index to, double probability) {
      link(states_[place], to);
      const auto at = static_cast<std::uint32_t>(first_link[to] + together * (links[to] - 1));
      links_.columns[at] = static_cast<std::uint32_t>(place);
      contributions_.push_back({at, static_cast<std::uint32_t>(pair), probability});
    });
  }
  now_ = next_ = total_ = Vector(links_.ends.size() * together);
}

double Occupancy::follow(In policy, Out distribution) {
  fill(links_.values, 0);
  for (const auto& [link, pair, probability] : contributions_) {
    if (policy[pair] > 1e-100) links_.values[link] += policy[pair] * probability;
  }
  fill(now_, 0);
  for (Index place = 0; place < states_.size(); ++place) now_[place] = mdp_.start()[states_[place]];
  total_ = now_;
  const Index steps_per_poll = 1 + (1U << 16U) / (links_.values.size() + 1);
  for (Index step = 1, until_poll = steps_per_poll; step < mdp_.horizon(); ++step) {
    kernels<RowKernels>().flow(links_, now_.data(), next_.data(), total_.data());
    std::swap(now_, next_);
    if (--until_poll > 0) continue;
    until_poll = steps_per_poll;
    if (poll_) poll_();
    if (sum(now_) == 0) break;
  }

  fill(distribution, 0);
  const double share = 1 / sum(total_);
  const Index actions = mdp_.actions();
  double reward = 0;
  for (Index place = 0; place < states_.size(); ++place) {
    const Index s = states_[place];
    distribution[s] = share * total_[place];
    double expected = 0;
    for (Index pair = s * actions; pair < (s + 1) * actions; ++pair) {
      expected += policy[pair] * mdp_.rewards()[pair];
    }
    reward += total_[place] * expected;
  }
  return reward;
}

}  // namespace poise
