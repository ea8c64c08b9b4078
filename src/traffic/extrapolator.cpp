#include "traffic/extrapolator.hpp"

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

void Extrapolator::spread(const BranchLoads& state, Index fork, double length, Out link_changes) {
  const BranchLoads::Fork& at = state.forks[fork];
  state.segment_changes(at, In(direction_).subspan(at.branch), amounts_);
  for (Slot k = 0; k < at.segments; ++k) {
    const double amount = length * amounts_[k];
    if (amount == 0) continue;
    for (const Slot link : state.segments[at.segment + k]) link_changes[link] += amount;
  }
  work_ += state.links_in(at) / 2;
}

// Finds each fork's room along the direction, and what it does to the links.
void Extrapolator::follow_direction(BranchLoads& state) {
  room_.resize(state.forks.size());
  amounts_.resize(state.most_segments);
  unclipped_.assign(state.loads.size(), 0);
  for (Index k = 0; k < state.forks.size(); ++k) {
    const BranchLoads::Fork& fork = state.forks[k];
    const In flows = state.flows_of(fork);
    const Out changes = Out(direction_).subspan(fork.branch, fork.branches);
    for (Index j = 0; j < flows.size(); ++j) changes[j] = flows[j] > 0 ? changes[j] : 0;
    const double room = conserve(flows, changes);
    room_[k] = room < infinity ? room : 0;
    if (room_[k] > 0) spread(state, k, 1, unclipped_);
  }
}

void Extrapolator::find_direction(BranchLoads& state) {
  direction_.resize(state.flows.size());
  add_scaled(state.flows, -1, earlier_, direction_);
  follow_direction(state);
  recent_.add(direction_, unclipped_);
  if (recent_.size() < few_moves) return;
  recent_.combine(state, direction_);
  if (!all_finite(direction_)) fill(direction_, 0);
  follow_direction(state);
}

// Leaves in `trial_` what going this far does to the links, with each fork stopping at its room.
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
  trial_.assign(unclipped_.size(), 0);
  if (!afresh) scale(length, unclipped_, trial_);
  for (Index k = 0; k < room_.size(); ++k) {
    if (afresh && room_[k] > 0) spread(state, k, std::min(room_[k], length), trial_);
    if (!afresh && stops(k)) spread(state, k, room_[k] - length, trial_);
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
  work_ = 0;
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
    const Parabola model(state, trial_);
    const double share = model.best_up_to(1);
    if (model.gain(share) > best_gain) {
      best_gain = model.gain(share);
      best_length = length;
      best_share = share;
      best_.swap(trial_);
    }
    length = share > 0.9 ? 0 : std::min(length / 4, last_stop_before(length));
  }
  if (best_gain == 0) return work_;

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
  return work_;
}

}  // namespace poise
