#include "traffic/balancer.hpp"

#include <array>

#include "poise/geometry/simplex.hpp"

namespace poise {
namespace {

// Corrects the entry of `changes` with the most flow after them, so that they sum to 0. Returns the
// greatest multiple of them that leaves no flow negative.
double conserve(In flows, Out changes) {
  Index pivot = 0;
  for (Index j = 1; j < flows.size(); ++j) {
    if (flows[j] + changes[j] > flows[pivot] + changes[pivot]) pivot = j;
  }
  changes[pivot] = 0;
  changes[pivot] = -std::accumulate(changes.begin(), changes.end(), 0.0);
  double room = infinity;
  for (Index j = 0; j < flows.size(); ++j) {
    if (changes[j] < 0) room = std::min(room, flows[j] / -changes[j]);
  }
  return room;
}

}  // namespace

Balancer::Balancer(BranchLoads state, int threads)
    : state_(std::move(state)),
      joint_step_(threads),
      objective_(state_.settle()),
      trace_(std::ranges::any_of(state_.delays, &Delay::concave) ? 8 * epsilon : 0),
      excess_(state_.forks.size()),
      tangents_(state_.most_segments),
      amounts_(state_.most_segments),
      costs_(state_.most_branches),
      weights_(state_.most_branches),
      changes_(state_.most_branches) {
  for (const double flow : state_.flows) offered_.push_back(flow == 0);
}

void Balancer::write_link_flows(Out link_flows) const {
  for (Index k = 0; k < state_.links.size(); ++k) {
    link_flows[state_.links[k]] = std::max(state_.loads[k].flow, 0.0);
  }
}

// Adds `length` times the `amounts` to the fork's segments, or less if that goes too far, and
// returns the length taken. At first the objective falls by `descent` for each unit of length.
double Balancer::move(const Fork& fork, In amounts, double length, double descent) {
  const double reach = careful_ ? 0 : 0.01;
  const auto advance = [&](double by) {
    bool strayed = false;
    for (Slot k = 0; k < fork.segments; ++k) {
      if (amounts[k] != 0) strayed |= state_.shift(fork.segment + k, by * amounts[k], reach);
    }
    return strayed;
  };
  if (!advance(length)) return length;
  const double shortest =
      4 * epsilon * fork.demand / std::ranges::max(amounts.first(fork.segments));
  while (length > std::abs(shortest)) {
    double ascent = 0;
    for (Slot k = 0; k < fork.segments; ++k)
      ascent += amounts[k] * state_.along(fork.segment + k).cost;
    // The objective is convex, so it has fallen all the way to wherever it is not yet rising.
    if (!(ascent > (careful_ ? 0 : descent / 2))) break;
    const double shorter = length * std::clamp(descent / (descent + ascent), 0.3, 0.9);
    advance(shorter - length);
    length = shorter;
  }
  return length;
}

// With two branches the projection can only point from one to the other.
inline double Balancer::step_between_two(const Fork& fork) {
  const Delay::Tangent first = state_.along(fork.segment);
  const Delay::Tangent second = state_.along(fork.segment + 1);
  const Slot dear = first.cost > second.cost ? 0 : 1;
  const double saving = std::abs(first.cost - second.cost);
  double& from = state_.flows[fork.branch + dear];
  if (saving == 0 || from <= trace_ * fork.demand) return 0;
  const double sign = dear == 0 ? -1 : 1;
  const double excess = saving * from;
  const double newton = std::min(saving / (first.slope + second.slope), from);
  const double amount = move(fork, std::array{sign, -sign}, newton, saving);
  from -= amount;
  state_.flows[fork.branch + 1 - dear] += amount;
  return excess;
}

// Leaves each branch's cost above the least in `costs_`, and its slope in `weights_`. Returns what
// the fork's trips pay above the least.
inline double Balancer::price_branches(const Fork& fork) {
  for (Slot k = 0; k < fork.segments; ++k) tangents_[k] = state_.along(fork.segment + k);
  double least = infinity;
  for (Slot j = 0; j < fork.branches; ++j) {
    Delay::Tangent sum{0, 0};
    for (const Slot k : state_.branches[fork.branch + j]) {
      sum.cost += tangents_[k].cost;
      sum.slope += tangents_[k].slope;
    }
    costs_[j] = sum.cost;
    weights_[j] = sum.slope;
    least = std::min(least, sum.cost);
  }
  double excess = 0;
  for (Slot j = 0; j < fork.branches; ++j) {
    const double flow = state_.flows[fork.branch + j];
    costs_[j] -= least;
    excess += flow > trace_ * fork.demand ? flow * costs_[j] : 0;
  }
  return excess;
}

// Leaves in `changes_` the way to the weighted projection.
inline void Balancer::aim_at_projection(const Fork& fork, double excess) {
  const Out flows = state_.flows_of(fork);
  const Out weights = Out(weights_).first(fork.branches);
  const Out changes = Out(changes_).first(fork.branches);
  // Weights that differ too much would drown the small steps in the rounding of the large.
  double steepest = excess / fork.demand / fork.demand;
  for (Index j = 0; j < flows.size(); ++j) {
    if (flows[j] > 1e-6 * fork.demand) steepest = std::max(steepest, weights[j]);
  }
  for (Index j = 0; j < flows.size(); ++j) {
    const bool stays = costs_[j] > 0 && flows[j] > 0 && flows[j] <= trace_ * fork.demand;
    weights[j] =
        stays ? 1e-300 : 1 / std::clamp(std::max(weights[j], 1e-9 * steepest), 1e-200, 1e200);
    changes[j] = flows[j] - costs_[j] * weights[j];
  }
  Simplex(flows.size(), fork.demand).project_weighted(changes, weights, changes);
  for (Index j = 0; j < flows.size(); ++j) changes[j] -= flows[j];
}

// The swap from one branch to the cheapest that promises most. The projection's weights cannot see
// that two branches share their steep links, and so may trade flow freely.
inline Balancer::Swap Balancer::best_swap(const Fork& fork) {
  Swap best{.to = static_cast<Slot>(std::find(costs_.begin(), costs_.end(), 0.0) - costs_.begin())};
  std::fill_n(amounts_.begin(), fork.segments, 1);
  for (const Slot k : state_.branches[fork.branch + best.to]) amounts_[k] = -1;
  for (Slot j = 0; j < fork.branches; ++j) {
    const double flow = state_.flows[fork.branch + j];
    if (costs_[j] == 0 || flow <= trace_ * fork.demand) continue;
    double curvature = weights_[best.to];
    for (const Slot k : state_.branches[fork.branch + j])
      curvature += amounts_[k] * tangents_[k].slope;
    const double amount = curvature > 0 ? std::min(costs_[j] / curvature, flow) : flow;
    const double gain = amount * (costs_[j] - amount * curvature / 2);
    if (gain > best.gain) best = {j, best.to, gain, best.rivals};
    ++best.rivals;
  }
  return best;
}

// Newton's step along `changes_`, whose effect on the segments it leaves in `amounts_`.
inline Balancer::Newton Balancer::newton_step(const Fork& fork) {
  const Out changes = Out(changes_).first(fork.branches);
  const double room = conserve(state_.flows_of(fork), changes);
  const double descent = -std::inner_product(changes.begin(), changes.end(), costs_.begin(), 0.0);
  if (!(descent > 0 && room > 0 && room < infinity)) return {};
  state_.segment_changes(fork, changes, amounts_);
  double curvature = 0;
  for (Slot k = 0; k < fork.segments; ++k) {
    curvature += tangents_[k].slope * amounts_[k] * amounts_[k];
  }
  const double length = std::min(descent / curvature, room);
  return {length, descent, length * (descent - length * curvature / 2)};
}

double Balancer::step_among_many(const Fork& fork) {
  const double excess = price_branches(fork);
  if (excess == 0) return 0;
  const Swap swap = best_swap(fork);
  Newton newton;
  if (swap.rivals > 1 || swap.gain == 0) {
    aim_at_projection(fork, excess);
    newton = newton_step(fork);
  }
  if (swap.gain > newton.gain) {
    std::fill_n(changes_.begin(), fork.branches, 0);
    changes_[swap.to] = state_.flows[fork.branch + swap.from];
    changes_[swap.from] = -changes_[swap.to];
    newton = newton_step(fork);
  }
  if (newton.length > 0) {
    const double length = move(fork, amounts_, newton.length, newton.descent);
    for (Slot j = 0; j < fork.branches; ++j) {
      add_change(state_.flows[fork.branch + j], length * changes_[j]);
    }
  }
  return excess;
}

inline double Balancer::step(Index fork) {
  const Fork& at = state_.forks[fork];
  work_ += state_.links_in(at) + 8;
  return at.segments == 2 ? step_between_two(at) : step_among_many(at);
}

double Balancer::sweep() {
  double total = 0;
  for (Index fork = 0; fork < excess_.size(); ++fork) {
    excess_[fork] = step(fork);
    total += excess_[fork];
  }
  return total;
}

void Balancer::revisit(double mean_excess) {
  unsettled_.clear();
  for (Slot fork = 0; fork < excess_.size(); ++fork) {
    if (excess_[fork] > mean_excess) unsettled_.push_back(fork);
  }
  for (int visit = 0; visit < 8; ++visit) {
    std::erase_if(unsettled_, [&](Slot fork) { return step(fork) <= mean_excess; });
  }
}

void Balancer::save() {
  saved_flows_ = state_.flows;
  saved_loads_ = state_.loads;
}

// Returns whether the objective has risen by at most this fraction. If not, the changes are undone.
bool Balancer::settle_or_restore(double rise) {
  if (const double objective = state_.settle(); objective <= objective_ * (1 + rise)) {
    objective_ = objective;
    return true;
  }
  state_.flows = saved_flows_;
  state_.loads = saved_loads_;
  return false;
}

double Balancer::round(double enough) {
  save();
  if (++rounds_ > 2) work_ += joint_step_.take(state_, enough);
  work_ += 2 * state_.loads.size() + 8;
  double excess = sweep();
  if (excess > 0) revisit(excess / static_cast<double>(excess_.size()));
  if (settle_or_restore(64 * epsilon)) return excess;
  careful_ = true;
  excess = sweep();
  careful_ = false;
  objective_ = state_.settle();
  return excess;
}

void Balancer::keep_offers() {
  if (trace_ > 0) return;  // even a trace would make a concave link far dearer
  constexpr double share = 1e-13;
  save();
  for (const Fork& fork : state_.forks) {
    const Out flows = state_.flows_of(fork);
    const Index pivot = static_cast<Index>(std::ranges::max_element(flows) - flows.begin());
    for (Slot j = 0; j < fork.branches; ++j) {
      if (!offered_[fork.branch + j] || flows[j] > 0) continue;
      flows[j] = share * flows[pivot];
      flows[pivot] -= flows[j];
      for (const Slot k : state_.branches[fork.branch + j])
        state_.shift(fork.segment + k, flows[j], 0.01);
      for (const Slot k : state_.branches[fork.branch + pivot])
        state_.shift(fork.segment + k, -flows[j], 0.01);
    }
  }
  settle_or_restore(share);
}

}  // namespace poise
