#include "traffic/extrapolator.hpp"

#include <utility>

#include "core/parallel.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// Most passes need only a few rounds. For those the latest move, and a few lengths, are enough.
constexpr Index few_moves = 8;

// To second order, t times the changes lower the objective by t * descent - t^2 * curvature / 2.
struct Parabola {
  Parabola(const BranchLoads& state, In link_changes) {
    for (Index link = 0; link < link_changes.size(); ++link) {
      descent -= state.loads[link].cost * link_changes[link];
      curvature += state.loads[link].slope * link_changes[link] * link_changes[link];
    }
  }

  [[nodiscard]] double best_up_to(double most) const {
    return descent > 0 ? std::min(descent / curvature, most) : 0;
  }
  [[nodiscard]] double gain(double t) const { return t * (descent - t * curvature / 2); }

  double descent = 0;
  double curvature = 0;
};

}  // namespace

Extrapolator::Extrapolator(const BranchLoads& state, int threads)
    : threads_(threads), parts_(state.parts()), room_(state.forks.size()) {
  const auto links_before = [&](const BranchLoads::Fork& fork) {
    return parts_.size() * state.segments.first[fork.segment];
  };
  for (Index k = 0; k < parts_.size(); ++k) {
    const auto end = std::ranges::lower_bound(state.forks, (k + 1) * state.segments.items.size(),
                                              {}, links_before);
    parts_[k].first = k == 0 ? 0 : parts_[k - 1].end;
    parts_[k].end = static_cast<Index>(end - state.forks.begin());
    parts_[k].amounts.resize(state.most_segments);
  }
}

// Adds to the part's changes in links those of going this far along the direction in one fork.
void Extrapolator::spread(const BranchLoads& state, Index fork, double length, Part& part) const {
  const BranchLoads::Fork& at = state.forks[fork];
  state.segment_changes(at, In(direction_).subspan(at.branch), part.amounts);
  for (Slot k = 0; k < at.segments; ++k) {
    const double amount = length * part.amounts[k];
    if (amount == 0) continue;
    for (const Slot link : state.segments[at.segment + k]) part.link_changes[link] += amount;
  }
  part.work += state.links_in(at) / 2;
}

void Extrapolator::follow_direction(BranchLoads& state, Part& part) {
  std::ranges::fill(part.link_changes, 0);
  for (Index k = part.first; k < part.end; ++k) {
    const BranchLoads::Fork& fork = state.forks[k];
    const In flows = state.flows_of(fork);
    const Out changes = Out(direction_).subspan(fork.branch, fork.branches);
    for (Index j = 0; j < flows.size(); ++j) changes[j] = flows[j] > 0 ? changes[j] : 0;
    const double room = conserve(flows, changes);
    room_[k] = room < infinity ? room : 0;
    if (room_[k] > 0) spread(state, k, 1, part);
  }
}

// Finds each fork's room along the direction, and what it does to the links.
void Extrapolator::follow_direction(BranchLoads& state) {
  for (Part& part : parts_) part.link_changes.resize(state.loads.size());
  parallel_for(parts_.size(), 1, threads_,
               [&](Range piece) { follow_direction(state, parts_[piece.start]); });
  unclipped_.swap(parts_[0].link_changes);
  for (const Part& part : std::span(parts_).subspan(1)) {
    add_scaled(unclipped_, 1, part.link_changes, unclipped_);
  }
}

void Extrapolator::find_direction(BranchLoads& state) {
  direction_.resize(state.flows.size());
  add_scaled(state.flows, -1, earlier_, direction_);
  follow_direction(state);
  recent_.add(direction_, unclipped_);
  if (recent_.size() < few_moves) return;
  recent_.combine(state, threads_, direction_);
  if (!all_finite(direction_)) fill(direction_, 0);
  follow_direction(state);
}

// Leaves in the first part what going this far does to the links, with each fork stopping at its
// room.
void Extrapolator::try_length(const BranchLoads& state, double length) {
  const auto stops = [&](Index k) { return room_[k] > 0 && room_[k] < length; };
  // Taking back what the stopped forks overshot is quicker than adding up all the forks. But the
  // rounding of a great overshoot would stay on the links, as flow that no route carries.
  bool afresh = false;
  for (Index k = 0; k < room_.size() && !afresh; ++k) {
    if (!stops(k)) continue;
    const BranchLoads::Fork& fork = state.forks[k];
    for (const double change : In(direction_).subspan(fork.branch, fork.branches)) {
      afresh |= length * std::abs(change) > 16 * fork.demand;
    }
  }
  Part& trial = parts_[0];
  trial.link_changes.assign(unclipped_.size(), 0);
  if (!afresh) scale(length, unclipped_, trial.link_changes);
  for (Index k = 0; k < room_.size(); ++k) {
    if (afresh && room_[k] > 0) spread(state, k, std::min(room_[k], length), trial);
    if (!afresh && stops(k)) spread(state, k, room_[k] - length, trial);
  }
}

// In a flat valley the best length is far beyond every fork's room, and only those are worth
// trying.
double Extrapolator::last_stop_before(double length) const {
  double last = 0;
  for (const double room : room_) last = room < length ? std::max(last, room) : last;
  return last;
}

Index Extrapolator::extrapolate(BranchLoads& state) {
  const bool first = earlier_.empty();
  if (!first) find_direction(state);
  earlier_ = state.flows;
  if (first) return 0;

  // Forks that stop short spoil the direction, so shorter lengths are tried too.
  double best_gain = 0;
  double best_length = 0;
  double best_share = 0;
  const int trials = recent_.size() < few_moves ? 4 : 16;
  double length = Parabola(state, unclipped_).best_up_to(1e12);
  for (int trial = 0; trial < trials && length > 0; ++trial) {
    try_length(state, length);
    const Parabola model(state, parts_[0].link_changes);
    const double share = model.best_up_to(1);
    if (model.gain(share) > best_gain) {
      best_gain = model.gain(share);
      best_length = length;
      best_share = share;
      best_.swap(parts_[0].link_changes);
    }
    length = share > 0.9 ? 0 : std::min(length / 4, last_stop_before(length));
  }
  Index work = 0;
  for (Part& part : parts_) work += std::exchange(part.work, 0);
  if (best_gain == 0) return work;

  for (Index k = 0; k < room_.size(); ++k) {
    const BranchLoads::Fork& fork = state.forks[k];
    if (room_[k] == 0) continue;
    add_changes(state.flows_of(fork), best_share * std::min(best_length, room_[k]),
                In(direction_).subspan(fork.branch));
  }
  for (Index link = 0; link < best_.size(); ++link) {
    if (best_[link] == 0) continue;
    state.loads[link].flow += best_share * best_[link];
    state.anchor(link);
  }
  return work;
}

}  // namespace poise
