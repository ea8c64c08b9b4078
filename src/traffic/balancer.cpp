#include "traffic/balancer.hpp"

#include <utility>

#include "core/random.hpp"
#include "poise/geometry/simplex.hpp"
#include "traffic/road_model.hpp"
#include "traffic/tune.hpp"

namespace poise {

Balancer::Balancer(const Forks& forks, std::span<const Delay> delays, In link_flows)
    : flows_(forks.flows().begin(), forks.flows().end()) {
  std::vector<Slot> local(delays.size(), no_slot);
  std::vector<std::uint64_t> users(delays.size());
  std::vector<Slot> opens(delays.size());
  for (Slot fork = 0; fork < forks.size(); ++fork) add_fork(forks, fork, local, users, opens);
  for (const Slot link : links_) {
    delays_.push_back(delays[link]);
    loads_.push_back({link_flows[link], 0, 0, -1});
    if (delays[link].concave()) negligible_ = epsilon;
  }
  objective_ = settle();
}

void Balancer::add_fork(const Forks& forks, Slot fork, std::vector<Slot>& local,
                        std::vector<std::uint64_t>& users, std::vector<Slot>& opens) {
  const auto [first, count] = forks.branches(fork);
  const Slot first_segment = segments_.size();
  double demand = 0;
  for (Index branch = first; branch < first + count; ++branch) {
    demand += flows_[branch];
    const std::uint64_t key = substream(0, branch) | 1U;
    for (const Slot link : forks.links(branch)) users[link] += key;
  }
  for (Index branch = first; branch < first + count; ++branch) {
    std::uint64_t latest = 0;
    for (const Slot link : forks.links(branch)) {
      const std::uint64_t these = std::exchange(users[link], 0);
      if (these != 0) {
        opens[link] = these == latest ? no_slot : segments_.size();
        if (these != latest) segments_.end_list();
        if (local[link] == no_slot) {
          local[link] = to_slot(links_.size());
          links_.push_back(link);
        }
        segments_.items.push_back(local[link]);
        ++segments_.first.back();
      }
      if (opens[link] != no_slot) branches_.items.push_back(opens[link] - first_segment);
      latest = these;
    }
    branches_.end_list();
  }
  const Slot segments = segments_.size() - first_segment;
  forks_.push_back({to_slot(first), to_slot(count), first_segment, segments, demand, 0});
  if (segments > amounts_.size()) {
    amounts_.resize(segments);
    tangents_.resize(segments);
  }
  if (count > costs_.size()) {
    for (Vector* scratch : {&costs_, &weights_, &changes_}) scratch->resize(count);
  }
}

void Balancer::write_link_flows(Out link_flows) const {
  for (Index k = 0; k < links_.size(); ++k) link_flows[links_[k]] = std::max(loads_[k].flow, 0.0);
}

inline Delay::Tangent Balancer::along(Slot segment) const {
  Delay::Tangent sum{0, 0};
  for (const Slot link : segments_[segment]) {
    sum.cost += loads_[link].cost;
    sum.slope += loads_[link].slope;
  }
  return sum;
}

// Returns whether any link left the reach of its tangent.
inline bool Balancer::shift(Slot segment, double amount) {
  const double reach = careful_ ? 0 : TUNE(LIN, 0.01);
  bool far = false;
  for (const Slot link : segments_[segment]) {
    Load& load = loads_[link];
    load.flow += amount;
    if (std::abs(load.flow - load.anchor) < reach * load.anchor) [[likely]] {
      load.cost += load.slope * amount;
    } else {
      const auto [cost, slope] = delays_[link].tangent(load.flow);
      load = {load.flow, cost, slope, load.flow};
      far = true;
    }
  }
  return far;
}

// Makes every cost exact, and returns the objective.
double Balancer::settle() {
  CarefulSum objective;
  for (Index link = 0; link < loads_.size(); ++link) {
    Load& load = loads_[link];
    if (load.flow != load.anchor) {
      const auto [cost, slope] = delays_[link].tangent(load.flow);
      load = {load.flow, cost, slope, load.flow};
    }
    objective.add(delays_[link].integral(load.flow, load.cost));
  }
  work_ += loads_.size();
  return objective.value();
}

// Adds `length` times the `amounts` to the fork's segments, or less if that goes too far, and
// returns the length taken. At first the objective falls by `descent` for each unit of length.
double Balancer::move(const Fork& fork, In amounts, double length, double descent) {
  const auto advance = [&](double by) {
    bool far = false;
    for (Slot k = 0; k < fork.segments; ++k) {
      if (amounts[k] != 0) far |= shift(fork.segment + k, by * amounts[k]);
    }
    return far;
  };
  if (!advance(length)) return length;
  double largest = 0;
  for (const double amount : amounts.first(fork.segments)) largest = std::max(largest, amount);
  const double shortest = 4 * epsilon * fork.demand / largest;
  while (length > shortest) {
    double ascent = 0;
    for (Slot k = 0; k < fork.segments; ++k) ascent += amounts[k] * along(fork.segment + k).cost;
    // The objective is convex, so it has fallen all the way to wherever it is not yet rising.
    if (ascent <= (careful_ ? 0 : TUNE(OVER, 0.5) * descent)) break;
    const double shorter = length * std::clamp(descent / (descent + ascent), TUNE(SHR, 0.3), 0.9);
    advance(shorter - length);
    length = shorter;
  }
  return length;
}

// With two branches the projection can only point from one to the other.
inline double Balancer::step_between_two(const Fork& fork) {
  const Delay::Tangent first = along(fork.segment);
  const Delay::Tangent second = along(fork.segment + 1);
  const Slot dear = first.cost > second.cost ? 0 : 1;
  const double saving = std::abs(first.cost - second.cost);
  double& from = flows_[fork.branch + dear];
  if (saving == 0 || from <= 8 * negligible_ * fork.demand) return 0;
  const double sign = dear == 0 ? -1 : 1;
  const double excess = saving * (TUNE(EXD, 0) ? fork.demand : from);
  const double newton = std::min(saving / (first.slope + second.slope), from);
  const double amount = move(fork, std::array{sign, -sign}, newton, saving);
  from -= amount;
  flows_[fork.branch + 1 - dear] += amount;
  return excess;
}

double Balancer::step_among_many(const Fork& fork) {
  const Out flows = Out(flows_).subspan(fork.branch, fork.branches);
  const Out costs = Out(costs_).first(fork.branches);
  const Out weights = Out(weights_).first(fork.branches);
  const Out changes = Out(changes_).first(fork.branches);
  for (Slot k = 0; k < fork.segments; ++k) {
    tangents_[k] = along(fork.segment + k);
    amounts_[k] = 0;
  }
  double least = infinity;
  double steepest = 0;
  for (Index j = 0; j < flows.size(); ++j) {
    Delay::Tangent sum{0, 0};
    for (const Slot k : branches_[fork.branch + j]) {
      sum.cost += tangents_[k].cost;
      sum.slope += tangents_[k].slope;
    }
    costs[j] = sum.cost;
    weights[j] = sum.slope;
    least = std::min(least, sum.cost);
    steepest = std::max(steepest, sum.slope);
  }
  double excess = 0;
  double worst = 0;
  Index pivot = 0;
  for (Index j = 0; j < flows.size(); ++j) {
    costs[j] -= least;
    if (flows[j] > 8 * negligible_ * fork.demand) excess += flows[j] * costs[j], worst = std::max(worst, costs[j]);
  }
  if (excess == 0) return 0;

  const double flattest = 1e-9 * (steepest + excess / fork.demand / fork.demand) + 1e-200;
  for (Index j = 0; j < flows.size(); ++j) {
    weights[j] = 1 / std::max(weights[j], flattest);
    changes[j] = flows[j] - costs[j] * weights[j];
  }
  Simplex(flows.size(), fork.demand).project_weighted(changes, weights, changes);
  for (Index j = 0; j < flows.size(); ++j) {
    if (changes[j] > changes[pivot]) pivot = j;
  }
  // The branch that ends up largest takes up the rounding, so that no flow is lost.
  changes[pivot] = flows[pivot];
  double total = 0;
  for (Index j = 0; j < flows.size(); ++j) total += changes[j] -= flows[j];
  changes[pivot] = -total;

  double descent = 0;
  double room = infinity;
  for (Index j = 0; j < flows.size(); ++j) {
    if (changes[j] == 0) continue;
    descent -= changes[j] * costs[j];
    if (changes[j] < 0) room = std::min(room, flows[j] / -changes[j]);
    for (const Slot k : branches_[fork.branch + j]) amounts_[k] += changes[j];
  }
  if (TUNE(EXD, 0)) excess = worst * fork.demand;
  if (!(descent > 0 && room > 0)) return excess;
  double curvature = 0;
  for (Slot k = 0; k < fork.segments; ++k) curvature += tangents_[k].slope * amounts_[k] * amounts_[k];
  const double length = move(fork, amounts_, std::min(descent / curvature, room), descent);
  for (Index j = 0; j < flows.size(); ++j) {
    const double flow = flows[j] + length * changes[j];
    flows[j] = flow > 4 * epsilon * flows[j] ? flow : 0;
  }
  return excess;
}

inline double Balancer::step(Fork& fork) {
  work_ += segments_.first[fork.segment + fork.segments] - segments_.first[fork.segment] + 8;
  return fork.excess = fork.segments == 2 ? step_between_two(fork) : step_among_many(fork);
}

double Balancer::sweep() {
  double excess = 0;
  for (Fork& fork : forks_) excess += step(fork);
  return excess;
}

void Balancer::revisit(double mean_excess) {
  unsettled_.clear();
  for (Slot k = 0; k < forks_.size(); ++k) {
    if (forks_[k].excess > TUNE(FTH, 1) * mean_excess) unsettled_.push_back(k);
  }
  for (int visit = 0; visit < TUNE(FOCUS, 8); ++visit) {
    std::erase_if(unsettled_, [&](Slot k) { return step(forks_[k]) == 0; });
  }
}

void Balancer::spread(const Fork& fork, double factor, Out link_changes) {
  std::fill_n(amounts_.begin(), fork.segments, 0);
  for (Slot branch = fork.branch; branch < fork.branch + fork.branches; ++branch) {
    for (const Slot k : branches_[branch]) amounts_[k] += factor * direction_[branch];
  }
  for (Slot k = 0; k < fork.segments; ++k) {
    if (amounts_[k] == 0) continue;
    for (const Slot link : segments_[fork.segment + k]) link_changes[link] += amounts_[k];
    work_ += segments_[fork.segment + k].size() / 2;
  }
}

void Balancer::extrapolate() {
  if (earlier_.empty()) {
    earlier_ = flows_;
    return;
  }
  direction_.resize(flows_.size());
  Vector room(forks_.size());
  Vector along(loads_.size());
  for (Index f = 0; f < forks_.size(); ++f) {
    const Fork& fork = forks_[f];
    Slot pivot = fork.branch;
    for (Slot j = fork.branch; j < fork.branch + fork.branches; ++j) {
      direction_[j] = flows_[j] - earlier_[j];
      if (flows_[j] > flows_[pivot]) pivot = j;
    }
    direction_[pivot] = 0;
    double total = 0;
    for (Slot j = fork.branch; j < fork.branch + fork.branches; ++j) total += direction_[j];
    direction_[pivot] = -total;
    double most = infinity;
    for (Slot j = fork.branch; j < fork.branch + fork.branches; ++j) {
      if (direction_[j] < 0) most = std::min(most, flows_[j] / -direction_[j]);
    }
    room[f] = most < infinity ? most : 0;
    if (room[f] > 0) spread(fork, 1, along);
  }
  earlier_ = flows_;
  const auto model = [&](In changes) {
    double descent = 0, curvature = 1e-300;
    for (Index link = 0; link < loads_.size(); ++link) {
      descent -= loads_[link].cost * changes[link];
      curvature += loads_[link].slope * changes[link] * changes[link];
    }
    return std::pair(descent, curvature);
  };
  auto [descent, curvature] = model(along);
  if (!(descent > 0)) return;
  double length = std::min(descent / curvature, 1e6);
  double best_gain = 0, best_length = 0, best_scale = 0;
  Vector trial(along.size()), best;
  for (int k = 0; k < 4; ++k, length /= 4) {
    bool clipped = false;
    for (Index link = 0; link < along.size(); ++link) trial[link] = length * along[link];
    for (Index f = 0; f < forks_.size(); ++f) {
      if (room[f] == 0 || room[f] >= length) continue;
      spread(forks_[f], room[f] - length, trial);
      clipped = true;
    }
    std::tie(descent, curvature) = model(trial);
    const double scale = std::clamp(descent / curvature, 0.0, 1.0);
    const double gain = scale * (descent - scale * curvature / 2);
    if (gain > best_gain) best_gain = gain, best_length = length, best_scale = scale, best = trial;
    if (!clipped || scale > 0.9) break;
  }
  if (best_gain == 0) return;
  for (Index f = 0; f < forks_.size(); ++f) {
    const Fork& fork = forks_[f];
    for (Slot j = fork.branch; j < fork.branch + fork.branches; ++j) {
      flows_[j] = std::max(0.0, flows_[j] + best_scale * std::min(best_length, room[f]) * direction_[j]);
    }
  }
  for (Index link = 0; link < loads_.size(); ++link) loads_[link].flow += best_scale * best[link];
  settle();
}

double Balancer::round() {
  saved_flows_ = flows_;
  saved_loads_ = loads_;
  if (TUNE(EXT, 1)) extrapolate();
  double excess = sweep();
  revisit(excess / static_cast<double>(forks_.size()));
  double objective = settle();
  if (!(objective <= objective_ * (1 + 64 * epsilon))) {
    if (TUNE(V, 0)) std::printf("undo\n");
    flows_ = saved_flows_;
    loads_ = saved_loads_;
    earlier_.clear();
    careful_ = true;
    excess = sweep();
    careful_ = false;
    objective = settle();
  }
  objective_ = objective;
  return excess;
}

}  // namespace poise
