#include "traffic/loading.hpp"

namespace poise {

Loading::Loading(const RoadModel& model, Router& router, Index waves)
    : model_(model),
      router_(router),
      wave_{0, waves},
      guess_(router.link_flows({})),
      replaced_(guess_.size()),
      flows_(guess_.size()) {}

Vector Loading::expected_flows() const {
  Vector expected = guess_;
  if (wave_.first == 0) return expected;
  if (survey(guess_).nonzeros > 0) {
    // The guess is near an equilibrium. A little of the change so far is enough to send the next
    // wave the other way where routes tie, and more would turn trips off routes that are right.
    add_scaled(expected, 0.1, flows_, expected);
    add_scaled(expected, -0.1, replaced_, expected);
  } else {
    const double done = static_cast<double>(wave_.first) / static_cast<double>(wave_.stride);
    scale(1 / std::sqrt(done), flows_, expected);
  }
  return expected;
}

bool Loading::step() {
  if (costs_.empty()) {
    costs_ = costs_at(model_.perceived, expected_flows());
    add_scaled(replaced_, 1, router_.link_flows(wave_), replaced_);
  }
  if (!router_.load(wave_, costs_)) return false;
  add_scaled(flows_, 1, router_.link_flows(wave_), flows_);
  costs_.clear();
  return ++wave_.first == wave_.stride;
}

Index waves_for(const RoadModel& model, const Demand& demand) {
  const Index affordable = 3 * demand.pairs() / (model.hierarchy.edges() + 1);
  return std::clamp<Index>(model.batches() / 2, 1, std::clamp<Index>(affordable, 2, 16));
}

}  // namespace poise
