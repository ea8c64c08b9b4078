#include "control/occupancy.hpp"

#include <cmath>

#include "core/vectors.hpp"

namespace poise {
namespace {

// The distributions of this many steps in a row move on as one sum, which saves adding up each.
constexpr Index window = 8;

}  // namespace

Occupancy::Occupancy(const TabularMDP& mdp, Poll poll)
    : mdp_(mdp), links_(*mdp.links_), poll_(std::move(poll)) {
  const Index rows = (links_.states.size() + band_rows - 1) / band_rows * band_rows;
  // A band may reach beyond either end of a vector, so zeros lie between them. They are an odd
  // number of half pages apart, since a load waits for any store to the same place in another page.
  const Index stride = (rows + band_rows + 255) / 512 * 512 + 256;
  room_.resize(3 * stride + links_.entries);
  const Out room = room_;
  visits_ = room.first(rows);
  now_ = room.subspan(stride, rows);
  next_ = room.subspan(2 * stride, rows);
  values_ = room.subspan(3 * stride, links_.entries);
}

// Once a step only scales the distribution, to within rounding, the rest is a geometric series.
bool Occupancy::finish(Index windows) {
  const auto left = static_cast<double>(windows);
  const double mass = sum(now_);
  if (mass * left < 1e-30) return true;
  const double ratio = std::min(mass / sum(next_), 1.0);
  // State by state, since a rare one may carry a large reward.
  for (Index place = 0; place < now_.size(); ++place) {
    const double misfit = std::abs(now_[place] - ratio * next_[place]);
    if (misfit > 16 * epsilon * now_[place] + 1e-40) return false;
  }
  const double rate = window * std::log(ratio);
  const double series =
      rate < 0 ? std::exp(rate) * std::expm1(left * rate) / std::expm1(rate) : left;
  add_scaled(visits_, series, now_, visits_);
  return true;
}

void Occupancy::take_step() {
  const auto& kernel = kernels<RowKernels>();
  ++step_;
  if (links_.banded) {
    kernel.flow_by_bands(links_.matrix, links_.arrivals.data(), step_, values_.data(), now_.data(),
                         next_.data());
  } else {
    kernel.flow(links_.matrix, values_.data(), now_.data(), next_.data());
  }
  std::swap(now_, next_);
  unpolled_ += values_.size() + 1;
  if (unpolled_ < 1U << 18U) return;
  unpolled_ = 0;
  poll_();
}

void Occupancy::count_visits() {
  step_ = 0;
  fill(now_, 0);
  fill(next_, 0);
  for (Index place = 0; place < links_.states.size(); ++place)
    now_[place] = mdp_.start()[links_.states[place]];
  // The steps before the first whole window, and then that.
  const Index odd = mdp_.horizon() % window;
  fill(visits_, 0);
  for (Index k = 0; k < odd; ++k, take_step()) add_scaled(visits_, 1, now_, visits_);
  if (mdp_.horizon() < window) return;
  Vector first(now_.begin(), now_.end());
  for (Index k = 1; k < window; ++k) {
    take_step();
    add_scaled(first, 1, now_, first);
  }
  copy(first, now_);
  const Index windows = mdp_.horizon() / window;
  for (Index done = 1, next_look = 2;; ++done) {
    add_scaled(visits_, 1, now_, visits_);
    if (done == windows || (done == next_look && finish(windows - done))) return;
    if (done == next_look) next_look += 1 + done / 5;
    for (Index k = 0; k < window; ++k) take_step();
  }
}

double Occupancy::follow(In policy, Out distribution) {
  kernels<RowKernels>().flow(links_.weighing, links_.weighing.values.data(), policy.data(),
                             values_.data());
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
