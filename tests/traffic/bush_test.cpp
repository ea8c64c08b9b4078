#include "poise/traffic/assign_traffic.hpp"
#include "support.hpp"
#include "traffic/bush_editor.hpp"

namespace poise {
namespace {

// Two ways from 1 to 2, and two from 2 to 3.
Routes two_merges() {
  return {{{1, {0, 1, 2, 3}, {1e-30, 7, 1, 3}, {{2, 3}, {3, 4}}}},
          {{1, 2}, {1, 2}, {2, 3}, {2, 3}}};
}

TEST(Traffic, ABushComesApartIntoFewRoutesAndKeepsATrace) {
  const Routes routes = two_merges();
  Vector flows(4);
  const std::vector<Route> listed = routes.of(routes.bushes[0]);
  for (const Route& route : listed) {
    for (const Slot link : route.links) flows[link] += route.flow;
  }
  EXPECT_EQ(listed.size(), 4);
  EXPECT_EQ(flows, routes.bushes[0].flows);
}

TEST(Traffic, ADamagedBushIsRefusedAsRoutesAndMendedAsAStart) {
  const RoadNetwork network{{{1, 2, 1, 5}, {1, 2, 1, 5}, {2, 3, 1, 5}, {2, 3, 1, 5}}};
  const std::vector<Trips> trips{{1, 2, 3}, {1, 3, 4}};
  for (const std::vector<Slot>& links :
       {std::vector<Slot>{2, 3, 0, 1}, {0, 2, 1, 3}, {0, 1, 2, 4}, {0, 0, 1, 1}}) {
    Routes routes = two_merges();
    routes.bushes[0].links = links;
    EXPECT_THROW(std::ignore = routes.of(routes.bushes[0]), InvalidArgument);
    const TrafficResult result =
        assign_traffic(network, trips, {.start = &routes, .stop = {.tol = 1e-13}});
    EXPECT_NEAR(result.flows[0], 3.5, 1e-8);
    EXPECT_NEAR(result.flows[2], 2, 1e-8);
  }
}

// The trips to 5 go along the street 1-2-3-4. Those to 6 are sent back along all of it.
TEST(Traffic, FlowsThatCrossAreCancelled) {
  RoadNetwork network;
  for (const auto& [from, to] : {std::pair(0, 1),
                                 {1, 2},
                                 {2, 3},
                                 {3, 4},
                                 {4, 5},
                                 {0, 6},
                                 {0, 4},
                                 {4, 3},
                                 {3, 2},
                                 {2, 1},
                                 {1, 6}}) {
    network.links.push_back({from, to, 1});
  }
  for (const double back : {1.0, 2.0, 3.0}) {
    const RoadModel model(network, std::vector<Trips>{{0, 5, 2}, {0, 6, back}},
                          Principle::user_equilibrium, 1);
    Bush bush{.links = {0, 1, 2, 3, 4, 5}, .flows = {2, 2, 2, 2, 2, back}};
    const std::vector<Slot> round{10, 9, 8, 7, 6};
    Forks forks;
    const Forks::Place place = forks.join(
        std::array{Branch{0, Slots(bush.links).last(1), back}, Branch{1, round}}, back, 0);
    EXPECT_FALSE(BushEditor(model, model.demand)
                     .reroute(0, bush, Lookahead(bush), std::array{Passage{5, no_slot, place}},
                              forks, Allotment(forks, Vector{0, back})));
    Vector flows(network.links.size());
    add_link_flows(bush, flows);
    const double on = std::max(2 - back, 0.0);
    const double against = std::max(back - 2, 0.0);
    EXPECT_EQ(flows, (Vector{2, on, on, on, 2, 0, back, against, against, against, back}));
  }
}

}  // namespace
}  // namespace poise
