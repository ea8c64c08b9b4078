#pragma once

#include <algorithm>
#include <cmath>

#include "poise/traffic/road_network.hpp"

namespace poise {

/// A link's cost as a function of its flow: fixed + scale * (flow / capacity)^power.
class Delay final {
 public:
  /// Congestion is cut off here, so that sums of costs stay finite. No such cost is certified.
  static constexpr double ceiling = 1e150;

  Delay(const RoadLink& link, const RoadNetwork& network)
      : fixed_(link.free_flow_time + network.toll_factor * link.toll +
               network.distance_factor * link.length) {
    const double scale = link.free_flow_time * link.b;
    if (link.power == 0) {
      fixed_ += scale;
    } else if (scale > 0 && link.capacity < infinity) {
      scale_ = scale;
      per_capacity_ = 1 / link.capacity;
      power_ = link.power;
    }
  }

  /// What one more trip costs everyone on the link: the derivative of flow * cost.
  [[nodiscard]] Delay marginal() const {
    Delay social = *this;
    social.scale_ *= 1 + power_;
    return social;
  }

  [[nodiscard]] double cost(double flow) const { return fixed_ + congestion(flow); }

  /// The integral of the cost up to `flow`, at which the link has this `cost`.
  [[nodiscard]] double integral(double flow, double cost) const {
    return flow * (fixed_ + (cost - fixed_) / (1 + power_));
  }

  struct Tangent {
    double cost;
    double slope;
  };

  /// An empty link is given the slope at a trace of flow, which is finite for any power.
  [[nodiscard]] Tangent tangent(double flow) const {
    const double delay = congestion(flow);
    const double load = flow * per_capacity_;
    const double rate = load > 0 ? delay / load : scale_ * raised(epsilon) / epsilon;
    return {fixed_ + delay, std::min(power_ * per_capacity_ * rate, ceiling)};
  }

  /// Whether the cost rises infinitely fast from an empty link.
  [[nodiscard]] bool concave() const { return power_ < 1; }

 private:
  [[nodiscard]] double congestion(double flow) const {
    return std::min(scale_ * raised(std::max(flow, 0.0) * per_capacity_), ceiling);
  }

  [[nodiscard]] double raised(double load) const {
    if (power_ == 4) return (load * load) * (load * load);
    if (power_ == 1.5) return load * std::sqrt(load);
    return power_ == 1 ? load : std::pow(load, power_);
  }

  double fixed_;
  double scale_ = 0;
  double per_capacity_ = 0;
  double power_ = 4;
};

}  // namespace poise
