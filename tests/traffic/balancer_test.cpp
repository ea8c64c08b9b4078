#include "traffic/balancer.hpp"

#include <array>

#include "core/random.hpp"
#include "support.hpp"
#include "traffic/road_model.hpp"

namespace poise {
namespace {

// Newton's step overshoots on a steep cost and on a concave one, and can raise the objective.
TEST(Traffic, NoRoundRaisesTheObjective) {
  constexpr Slot count = 8;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    std::uint64_t draws = 0;
    const auto draw = [&] { return uniform(seed, draws++); };
    std::vector<Delay> delays;
    for (Slot link = 0; link < count; ++link) {
      const double power = std::array{0.02, 0.2, 4.0, 20.0}[substream(seed, link) % 4];
      delays.emplace_back(RoadLink{0, 1, 1 + draw(), 0.5 + draw(), 2 * draw(), power},
                          RoadNetwork{});
    }
    Forks forks;
    Vector flows(count);
    for (Slot link = 0; link + 2 < count; ++link) {
      const std::array<Slot, 2> ends{link, link + 2};
      flows[link] = draw();
      forks.join(std::array{Branch{link, Slots(ends).first(1), flows[link]},
                            Branch{link + 2, Slots(ends).last(1), 0}},
                 flows[link], 0);
    }
    Segments segments;
    segments.extend(forks, count);
    Balancer balancer({segments, forks.flows(), delays, flows}, 1);
    double objective = integral(delays, flows, costs_at(delays, flows));
    for (int round = 0; round < 10; ++round) {
      balancer.round();
      balancer.write_link_flows(flows);
      const double next = integral(delays, flows, costs_at(delays, flows));
      ASSERT_LE(next, objective * (1 + 1e-13)) << seed;
      objective = next;
    }
  }
}

}  // namespace
}  // namespace poise
