#pragma once

#include "poise/problems/problem.hpp"
#include "poise/traffic/road_network.hpp"

namespace poise {

/// Wardrop's two principles.
enum class Principle : std::uint8_t {
  user_equilibrium,  ///< every trip takes a route that is cheapest for itself
  system_optimum,    ///< the total cost is least: an equilibrium of the marginal costs
};

inline constexpr Index most_links = 50'000'000;
inline constexpr Index most_trips = 1'000'000'000;

struct RoadModel;

/// Link flows x set the costs c(x), and then any flows y pay f_x(y) = <c(x), y>.
///
/// The set holds the link flows that carry the demand. Its `linear_min` puts every trip on a
/// cheapest route, and needs costs that are not negative. It has no projection, its `violation`
/// sees only the balance at each node, and its `diameter` is an upper bound.
///
/// Demand that has no route is refused by the first search that meets it.
class TrafficProblem final : public Problem {
 public:
  /// 0 `threads` means all processors. Results do not depend on it.
  TrafficProblem(const RoadNetwork& network, std::span<const Trips> trips,
                 Principle principle = Principle::user_equilibrium, int threads = 0);

  [[nodiscard]] const SetPtr& set() const override { return set_; }
  [[nodiscard]] Traits traits() const override;
  [[nodiscard]] std::unique_ptr<Loss> make_loss() const override;

  /// The relative gap: what all trips pay, over what they would pay on the cheapest routes at the
  /// same costs, less 1. `optimum` brackets the least objective: Beckmann's, or at a system optimum
  /// the total cost.
  [[nodiscard]] Certificate certify(In flows) const override;

  [[nodiscard]] std::uint64_t fingerprint() const override;

  /// What a trip pays on each link.
  [[nodiscard]] Vector costs(In flows) const;
  /// The sum over links of the integral of that cost.
  [[nodiscard]] double beckmann(In flows) const;

  [[nodiscard]] const RoadModel& model() const { return *model_; }

 private:
  std::shared_ptr<const RoadModel> model_;
  SetPtr set_;
};

/// The cost of the cheapest route from each of the `zones` to each, row by row, at these
/// costs of the links. It is infinite where there is no route, and 0 from a zone to itself.
Vector skims(const RoadNetwork& network, std::span<const NodeId> zones, In link_costs,
             int threads = 0);

inline constexpr Index most_skimmed_zones = 30'000;

}  // namespace poise
