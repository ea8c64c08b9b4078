#include "control/occupancy.hpp"

#include <cmath>

#include "core/vectors.hpp"

namespace poise {

Occupancy::Occupancy(const TabularMDP& mdp, Poll poll)
    : mdp_(mdp), links_(*mdp.links_), poll_(std::move(poll)) {
  const Index rows = (links_.states.size() + band_rows - 1) / band_rows * band_rows;
  // A band may reach beyond either end of a vector, so zeros lie between them.
  const Index stride = rows + band_rows;
  room_ = make_buffer<double>(3 * stride + links_.entries);
  const Out room(room_.get(), 3 * stride + links_.entries);
  fill(room, 0);
  visits_ = room.first(rows);
  now_ = room.subspan(stride, rows);
  next_ = room.subspan(2 * stride, rows);
  values_ = room.subspan(3 * stride, links_.entries);
}

// Once a step only scales the distribution, to within rounding, the rest is a geometric series.
bool Occupancy::finish(Index steps) {
  const auto left = static_cast<double>(steps);
  const double mass = sum(now_);
  if (mass * left < 1e-30) return true;
  const double ratio = std::min(mass / sum(next_), 1.0);
  // State by state, since a rare one may carry a large reward.
  for (Index place = 0; place < now_.size(); ++place) {
    const double misfit = std::abs(now_[place] - ratio * next_[place]);
    if (misfit > 16 * epsilon * now_[place] + 1e-40) return false;
  }
  const double series = ratio < 1 ? ratio * std::expm1(left * std::log(ratio)) / (ratio - 1) : left;
  add_scaled(visits_, series, now_, visits_);
  return true;
}

void Occupancy::count_visits() {
  const auto flow =
      links_.banded ? kernels<RowKernels>().flow_by_bands : kernels<RowKernels>().flow;
  const Index steps_per_poll = 1 + (1U << 18U) / (values_.size() + 1);
  fill(now_, 0);
  fill(next_, 0);
  for (Index place = 0; place < links_.states.size(); ++place)
    now_[place] = mdp_.start()[links_.states[place]];
  copy(now_, visits_);
  for (Index step = 1, until_poll = steps_per_poll, next_look = 16; step < mdp_.horizon(); ++step) {
    const Index rows = links_.frontier[std::min(step, links_.frontier.size() - 1)];
    flow(links_.matrix, rows, values_.data(), now_.data(), next_.data(), visits_.data());
    std::swap(now_, next_);
    if (step == next_look) {
      if (finish(mdp_.horizon() - 1 - step)) return;
      next_look += step / 4;
    }
    if (--until_poll > 0) continue;
    until_poll = steps_per_poll;
    if (poll_) poll_();
  }
}

double Occupancy::follow(In policy, Out distribution) {
  fill(values_, 0);
  for (const auto& [entry, pair, probability] : links_.contributions) {
    if (policy[pair] > 1e-100) values_[entry] += policy[pair] * probability;
  }
  count_visits();

  fill(distribution, 0);
  const double share = 1 / sum(visits_);
  const Index actions = mdp_.actions();
  double reward = 0;
  for (Index place = 0; place < links_.states.size(); ++place) {
    const Index s = links_.states[place];
    distribution[s] = share * visits_[place];
    double expected = 0;
    for (Index pair = s * actions; pair < (s + 1) * actions; ++pair) {
      expected += policy[pair] * mdp_.rewards()[pair];
    }
    reward += visits_[place] * expected;
  }
  return reward;
}

}  // namespace poise
