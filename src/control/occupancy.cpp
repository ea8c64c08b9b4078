#include "control/occupancy.hpp"

#include "core/vectors.hpp"

namespace poise {

Occupancy::Occupancy(const TabularMDP& mdp, Poll poll)
    : mdp_(mdp), links_(*mdp.links_), poll_(std::move(poll)) {
  const auto whole = [](Index count) { return (count + band_rows - 1) / band_rows * band_rows; };
  const Index rows = whole(links_.states.size());
  // A band may reach beyond either end of a vector, so zeros lie between them.
  const Index stride = rows + band_rows;
  const Out room = aligned(room_, 3 * stride + whole(links_.entries));
  start_ = room.first(rows);
  now_ = room.subspan(stride, rows);
  next_ = room.subspan(2 * stride, rows);
  values_ = room.subspan(3 * stride, links_.entries);
  for (Index place = 0; place < links_.states.size(); ++place) {
    start_[place] = mdp.start()[links_.states[place]];
  }
}

// By Horner's rule: the visits in one more step are the start, plus those so far moved on.
In Occupancy::count_visits() {
  const auto flow =
      links_.banded ? kernels<RowKernels>().flow_by_bands : kernels<RowKernels>().flow;
  const Index steps_per_poll = 1 + (1U << 18U) / (values_.size() + 1);
  copy(start_, now_);
  for (Index step = 1, until_poll = steps_per_poll; step < mdp_.horizon(); ++step) {
    flow(links_.matrix, values_.data(), now_.data(), start_.data(), next_.data());
    std::swap(now_, next_);
    if (step % 16 == 0 && std::equal(now_.begin(), now_.end(), next_.begin())) break;
    if (--until_poll > 0) continue;
    until_poll = steps_per_poll;
    if (poll_) poll_();
  }
  return now_;
}

double Occupancy::follow(In policy, Out distribution) {
  fill(values_, 0);
  for (const auto& [entry, pair, probability] : links_.contributions) {
    if (policy[pair] > 1e-100) values_[entry] += policy[pair] * probability;
  }
  const In visits = count_visits();

  fill(distribution, 0);
  const double share = 1 / sum(visits);
  const Index actions = mdp_.actions();
  double reward = 0;
  for (Index place = 0; place < links_.states.size(); ++place) {
    const Index s = links_.states[place];
    distribution[s] = share * visits[place];
    double expected = 0;
    for (Index pair = s * actions; pair < (s + 1) * actions; ++pair) {
      expected += policy[pair] * mdp_.rewards()[pair];
    }
    reward += visits[place] * expected;
  }
  return reward;
}

}  // namespace poise
