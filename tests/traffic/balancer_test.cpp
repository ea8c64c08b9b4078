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
      balancer.round(0);
      balancer.write_link_flows(flows);
      const double next = integral(delays, flows, costs_at(delays, flows));
      ASSERT_LE(next, objective * (1 + 1e-13)) << seed;
      objective = next;
    }
  }
}

// Three forks, each of two branches with one trip. Their changes to the steep links 0 to 2 can
// cancel, and then only the first moves flow between the flat links 3 and 4. Those cost the same
// with 1.5 and 0.5 trips, so the other forks must follow it as far.
TEST(Traffic, ForksFollowAFlatValleyTogether) {
  std::vector<Delay> delays(3, Delay({0, 1, 1, 1, 1, 1}, {}));
  delays.emplace_back(RoadLink{0, 1, 1, 1, 1e-8, 1}, RoadNetwork{});
  delays.emplace_back(RoadLink{0, 1, 1, 1, 3e-8, 1}, RoadNetwork{});
  const std::vector<std::vector<Slot>> links{{0, 3}, {1, 4}, {1}, {2}, {2}, {0}};
  Forks forks;
  for (Slot k = 0; k < links.size(); k += 2) {
    forks.join(std::array{Branch{k, links[k], 1}, Branch{k + 1, links[k + 1], 1}}, 2, 0);
  }
  Segments segments;
  segments.extend(forks, delays.size());
  Balancer balancer({segments, forks.flows(), delays, Vector{2, 2, 2, 1, 1}}, 1);
  for (int round = 0; round < 7; ++round) balancer.round(0);
  for (Slot k = 0; k < links.size(); k += 2) EXPECT_NEAR(balancer.branch_flows()[k], 1.5, 1e-6);
}

TEST(Traffic, AnOfferThatDrewNoFlowKeepsATraceUnlessThatIsDear) {
  for (const double time : {3.5, 1e6}) {
    const std::vector<Delay> delays{{{0, 1, 1, 1, 1, 1}, {}}, {{0, 1, time, 1, 1, 1}, {}}};
    const std::array<Slot, 2> links{0, 1};
    Forks forks;
    forks.join(std::array{Branch{0, Slots(links).first(1), 2}, Branch{1, Slots(links).last(1)}}, 2,
               0);
    Segments segments;
    segments.extend(forks, delays.size());
    Vector flows{2, 0};
    Balancer balancer({segments, forks.flows(), delays, flows}, 1);
    balancer.round(0);
    balancer.keep_offers();
    balancer.write_link_flows(flows);
    EXPECT_EQ(flows[1] > 0, time < 4);
    EXPECT_LT(flows[1], 1e-12);
    EXPECT_EQ(flows[1], balancer.branch_flows()[1]);
  }
}

// So many trades are swept in two halves.
TEST(Traffic, AJointStepBalancesManyForksOnAnyThreads) {
  constexpr Slot count = 5000;
  const std::vector<Delay> delays(count, Delay({0, 1, 1, 1, 1, 1}, {}));
  Forks forks;
  Vector flows(count);
  for (Slot fork = 0; fork < 3000; ++fork) {
    std::array<Slot, 16> links{};
    const double flow = 100 + uniform(1, fork);
    for (Slot k = 0; k < links.size(); ++k) {
      links[k] = to_slot(substream(fork, k) % (count / 16) * 16 + k);
    }
    forks.join(std::array{Branch{fork, Slots(links).first(8), flow},
                          Branch{fork + 1, Slots(links).last(8), 100}},
               flow + 100, 0);
    for (Slot k = 0; k < links.size(); ++k) flows[links[k]] += k < 8 ? flow - 100 : 0;
  }
  for (double& flow : flows) flow += 1e4;
  Segments segments;
  segments.extend(forks, count);
  const auto balanced = [&](int threads) {
    Balancer balancer({segments, forks.flows(), delays, flows}, threads);
    const double excess = balancer.round(0);
    for (int round = 0; round < 6; ++round) balancer.round(0);
    EXPECT_LT(balancer.round(0), 1e-6 * excess);
    return Vector(balancer.branch_flows().begin(), balancer.branch_flows().end());
  };
  EXPECT_EQ(balanced(1), balanced(2));
}

}  // namespace
}  // namespace poise
