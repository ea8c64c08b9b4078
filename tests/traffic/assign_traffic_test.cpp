#include "poise/traffic/route_sweep.hpp"
#include "solve/resume.hpp"
#include "traffic/road_model.hpp"
#include "traffic/roads.hpp"

namespace poise {
namespace {

using test::expect_equilibrium;
using test::RandomRoads;

TrafficResult assigned(const TrafficExample& example,
                       const TrafficOptions& options = {.stop = {.tol = 1e-13}}) {
  return assign_traffic(example.network, example.trips, options);
}

std::string refusal(const TrafficExample& example) {
  try {
    assigned(example);
  } catch (const InvalidArgument& error) {
    return error.what();
  }
  return "";
}

TEST(Traffic, BraessLinkMakesEveryTripDearer) {
  TrafficExample braess = built_in_network("braess").value();
  const TrafficResult with = assigned(braess);
  EXPECT_DOUBLE_EQ(with.total_cost, 4000 * 80);
  EXPECT_DOUBLE_EQ(with.beckmann, 2 * 4000 * 25);
  // The marginal cost of a narrow link, 10 + 0.015 x, meets the wide one's 45.
  const TrafficResult best = assigned(braess, {.system_optimum = true, .stop = {.tol = 1e-13}});
  EXPECT_NEAR(best.flows[0], 35 / 0.015, 1e-6);
  EXPECT_NEAR(best.costs[0], 27.5, 1e-8);
  braess.network.links.pop_back();
  EXPECT_DOUBLE_EQ(assigned(braess).total_cost, 4000 * 70);
}

TEST(Traffic, AnyPowerMeetsAFixedCost) {
  // 1 + x^power = 1.5. With the least power, x is far below the rounding of the demand.
  for (const double power : {0.01, 0.1, 0.5, 0.9, 1.0, 1.5, 4.0, 16.83, 200.0}) {
    const TrafficExample roads{{{{1, 2, 1, 1, 1, power}, {1, 2, 1.5, 1, 0}}}, {{1, 2, 1000}}};
    const TrafficResult result = assigned(roads);
    ASSERT_TRUE(result.converged()) << power << result.summary();
    EXPECT_NEAR(result.flows[0], std::pow(0.5, 1 / power), 1e-9) << power;
  }
}

TEST(Traffic, TollsAndLengthsCountByTheirFactors) {
  // 1 + x + 2 * 3 + 0.5 * 2 = 1 + (10 - x) + 0.5 * 4
  const RoadNetwork network{.links = {{1, 2, 1, 1, 1, 1, 2, 3}, {1, 2, 1, 1, 1, 1, 4, 0}},
                            .toll_factor = 2,
                            .distance_factor = 0.5};
  const TrafficResult result = assigned({network, {{1, 2, 4}, {2, 2, 7}, {1, 2, 6}}});
  EXPECT_NEAR(result.flows[0], 2.5, 1e-12);
  EXPECT_NEAR(result.costs[1], 10.5, 1e-12);
  EXPECT_EQ(result.demand, 10);
  EXPECT_EQ(result.intrazonal_demand, 7);
}

TEST(Traffic, RandomNetworksReachEquilibrium) {
  const std::vector<Vector> powers{{4}, {0, 1, 2.5, 7}, {0.2, 0.5, 4}};
  for (unsigned seed = 0; seed < 72; ++seed) {
    SCOPED_TRACE(seed);
    const RandomRoads roads{.seed = seed,
                            .demand = seed % 8 < 2 ? 40.0 : 5.0,
                            .powers = powers[seed % 3],
                            .free = seed % 4 < 2 ? 0 : 0.3,
                            .closed_zones = seed % 2 == 0};
    expect_equilibrium(roads.build(), {.system_optimum = seed % 5 == 0});
  }
}

TEST(Traffic, ConcaveLinksKeepATraceOfFlow) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    expect_equilibrium(
        RandomRoads{.seed = seed, .demand = seed % 2 == 0 ? 1e-6 : 5, .powers = {0.05, 0.3}}
            .build());
  }
}

TEST(Traffic, ADenseNetworkIsSearchedThroughItsCore) {
  for (const bool closed : {false, true}) {
    expect_equilibrium(
        RandomRoads{.nodes = 150, .more_links = 1500, .free = 0.02, .closed_zones = closed}
            .build());
  }
}

TEST(Traffic, OnePairMayUseHundredsOfRoutes) {
  TrafficExample roads{{}, {{0, 1, 20'100}}};
  for (int k = 1; k <= 200; ++k) roads.network.links.push_back({0, 1, 1, 1.0 * k, 1, 1});
  const TrafficResult result = assigned(roads);
  for (Index k = 0; k < 200; ++k) EXPECT_NEAR(result.flows[k], 1.0 + static_cast<double>(k), 1e-8);
}

TEST(Traffic, RoutesThatShareASteepLinkTradeFlowFreely) {
  // Beyond the steep link, 1 + x = 2 + (100 - x).
  const RoadNetwork network{
      {{1, 2, 1, 10, 1, 8}, {2, 3, 1, 1, 1, 1}, {2, 3, 2, 2, 1, 1}, {1, 3, 1e8 + 52.5, 1, 0}}};
  const TrafficResult result = assigned({network, {{1, 3, 1000}}});
  EXPECT_LT(result.calls, 15);
  EXPECT_NEAR(result.flows[1], 50.5, 1e-3);
}

// Two forks can trade flow here at almost no cost, so the best extrapolation is enormous.
TEST(Traffic, AFlatValleyLeavesNoFlowThatNoRouteCarries) {
  const std::vector<RoadLink> links{
      {3, 0, 2, 2000, 0.15, 1, 0, 2}, {0, 1, 1, 500, 0, 1},        {1, 0, 2, 4000, 0, 10},
      {1, 4, 2, 2000, 0.15, 0},       {2, 1, 1, 200, 1, 10},       {2, 5, 2, 2000, 1, 10, 0, 2},
      {5, 2, 1, 4000, 0, 4},          {4, 3, 3, 4000, 0, 4},       {4, 7, 1, 500, 1, 4, 0, 2},
      {5, 4, 1, 1000, 1, 0},          {5, 8, 1, 2000, 0.15, 1},    {8, 5, 1, 1000, 0, 4},
      {7, 6, 3, 200, 0, 10},          {7, 8, 1, 2000, 1, 4, 0, 2}, {8, 7, 1, 200, 0, 0}};
  const std::vector<Trips> trips{{0, 5, 451}, {0, 2, 20},   {8, 6, 569}, {8, 7, 960}, {8, 3, 949},
                                 {8, 4, 142}, {8, 5, 1130}, {8, 2, 40},  {5, 6, 964}, {5, 7, 789},
                                 {2, 1, 844}, {2, 0, 249},  {2, 8, 882}};
  expect_equilibrium({{.links = links, .toll_factor = 1}, trips}, {.system_optimum = true});
}

TEST(Traffic, AFlatValleyIsFollowedToItsEnd) {
  const std::vector<RoadLink> links{
      {1, 0, 3, 200, 0.15, 4},   {2, 1, 0, 1000, 0, 4},     {6, 2, 0, 200, 0, 4},
      {7, 3, 2, 2000, 0, 4},     {4, 8, 2, 2000, 0, 4},     {4, 5, 1, 200, 1, 4},
      {5, 9, 1, 2000, 1, 4},     {5, 6, 3, 1000, 0.15, 4},  {6, 10, 0, 200, 0.15, 4},
      {11, 7, 0, 2000, 0.15, 4}, {8, 12, 1, 200, 0.15, 4},  {9, 8, 1, 1000, 0.15, 4},
      {9, 13, 2, 1000, 0, 4},    {10, 14, 0, 500, 0.15, 4}, {15, 11, 3, 2000, 0.15, 4},
      {13, 14, 0, 2000, 1, 4},   {14, 13, 0, 200, 0.15, 4}, {12, 6, 0, 200, 0, 4},
      {2, 15, 2, 2000, 1, 4}};
  const std::vector<Trips> trips{{4, 2, 16},  {4, 10, 11}, {4, 6, 11},  {4, 0, 19},
                                 {4, 13, 4},  {4, 12, 10}, {4, 14, 18}, {8, 11, 9},
                                 {8, 3, 8},   {8, 2, 8},   {8, 10, 10}, {8, 6, 38},
                                 {8, 13, 40}, {8, 12, 10}, {8, 7, 5},   {8, 14, 13}};
  expect_equilibrium({{links}, trips}, {.system_optimum = true});
}

TEST(Traffic, UnitsDoNotMatter) {
  for (const double unit : {1e-30, 1e30}) {
    TrafficExample roads = RandomRoads{}.build();
    const TrafficResult plain = assigned(roads);
    for (RoadLink& link : roads.network.links) {
      link.capacity *= unit;
      link.free_flow_time /= unit;
    }
    for (Trips& trips : roads.trips) trips.demand *= unit;
    const TrafficResult scaled = assigned(roads);
    EXPECT_TRUE(scaled.converged());
    EXPECT_NEAR(scaled.beckmann, plain.beckmann, 1e-12 * plain.beckmann);
  }
}

TEST(Traffic, NoPassRaisesTheObjective) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const auto [network, trips] =
        RandomRoads{.seed = seed, .demand = 30, .powers = {0.05, 0.3, 12}}.build();
    const TrafficProblem problem(network, trips);
    RouteSweep method(problem);
    double objective = infinity;
    for (Index passes = 0; passes < 12;) {
      if (method.step(1e-12).calls == 0) continue;
      const double next = problem.beckmann(method.candidates().front().x);
      EXPECT_LE(next, objective * (1 + 1e-12)) << seed;
      objective = next;
      ++passes;
    }
  }
}

TEST(Traffic, ARouteMayCrossTheFirstNodeThatIsNoZone) {
  const RoadNetwork network{
      .links = {{1, 2, 1}, {2, 3, 1}, {1, 4, 5}, {4, 3, 5}, {1, 5, 9}, {5, 3, 9}},
      .no_through = {1, 2, 3}};
  EXPECT_EQ(assigned({network, {{1, 3, 6}, {1, 2, 1}}}).flows, (Vector{1, 0, 6, 6, 0, 0}));
}

TEST(Traffic, EveryZoneGetsSkims) {
  auto [network, trips] = RandomRoads{.zones = 11, .free = 0.2, .closed_zones = true}.build();
  network.zones = {network.links[0].from, 77'777};
  const TrafficResult result = assigned({network, trips});
  ASSERT_EQ(result.zones.size(), 13);
  const Vector table = skims(network, result.zones, result.costs);
  const double* skim = table.data();
  for (const NodeId origin : result.zones) {
    auto distances = test::plain_distances(network, result.costs, origin);
    for (const NodeId zone : result.zones) {
      EXPECT_DOUBLE_EQ(*skim++, distances.try_emplace(zone, infinity).first->second);
    }
  }
}

TEST(Traffic, NoTripIsDropped) {
  const RoadNetwork network{.links = {{1, 2, 1}, {2, 3, 1}}, .no_through = {2}};
  EXPECT_PRED_FORMAT2(testing::IsSubstring,
                      "5 trips from 1 to 3 have no route (in all, 11 trips of 2 pairs)",
                      refusal({network, {{2, 1, 6}, {1, 2, 1}, {1, 3, 5}}}));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "no link touches 9", refusal({network, {{1, 9, 5}}}));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "from 1 to 2, demand is -1",
                      refusal({network, {{1, 2, -1}}}));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "from 1 to 2: capacity is 0",
                      refusal({{{{1, 2, 1, 0}}}, {}}));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "capacity is missing",
                      refusal({{{{1, 2, 1, NAN}}}, {}}));
  EXPECT_TRUE(assigned({network, {{3, 1, 0}}}).converged());
}

TEST(Traffic, CostsThatOverflowAreNotCertified) {
  const TrafficResult result =
      assigned({{{{1, 2, 1, 1, 1, 300}, {1, 2, 1, 2, 1, 300}}}, {{1, 2, 1e6}}});
  EXPECT_EQ(result.status, Status::non_finite);
  EXPECT_EQ(result.gap, infinity);
}

TEST(Traffic, AToleranceBelowRoundingStalls) {
  const TrafficResult result = assigned(RandomRoads{}.build(), {.stop = {.tol = 0}});
  EXPECT_EQ(result.status, Status::stalled);
  EXPECT_LT(result.gap, 1e-14);
}

TEST(Traffic, StoppedShortItStillCarriesTheDemand) {
  const TrafficExample roads = RandomRoads{.demand = 30}.build();
  for (const Index calls : {0, 1, 3}) {
    const TrafficResult result = assigned(roads, {.stop = {.max_calls = calls}});
    EXPECT_EQ(result.status, Status::call_limit);
    EXPECT_NEAR(result.gap, test::plain_gap(roads, result.flows), 1e-12 * (1 + result.gap));
    if (calls > 0) test::expect_sound_routes(roads, result);
  }
}

TEST(Traffic, TheGapIsTheGeneralOne) {
  const auto [network, trips] = RandomRoads{}.build();
  const TrafficProblem problem(network, trips);
  Vector flows = problem.set()->center();
  Vector best(flows.size());
  const double least = problem.set()->linear_min(problem.costs(flows), best).value();
  const double general = problem.Problem::certify(flows).value;
  EXPECT_NEAR(problem.certify(flows).value * least, general, 1e-12 * general);
  flows[0] += 1;
  EXPECT_THROW(std::ignore = problem.certify(flows), InvalidArgument);
}

TEST(Traffic, ConditionalGradientAgreesWithinItsRegret) {
  const TrafficExample town = built_in_network("river-town").value();
  const TrafficResult exact = assigned(town);
  const TrafficResult learnt = assigned(town, {.method = "conditional-gradient"});
  ASSERT_TRUE(learnt.converged());
  EXPECT_NEAR(learnt.gap, test::plain_gap(town, learnt.flows), 1e-12);
  EXPECT_GE(learnt.beckmann, exact.beckmann);
  EXPECT_LE(learnt.certificate.optimum.value().lower, exact.beckmann);
  // The objective is convex, so the mean of its excesses is at most the average regret.
  EXPECT_GT(learnt.regret.value().average, learnt.beckmann - exact.beckmann);
}

TEST(Traffic, AnEarlierResultStartsAChangedProblem) {
  TrafficExample roads =
      RandomRoads{.nodes = 60, .more_links = 150, .zones = 20, .demand = 3}.build();
  const TrafficResult earlier = assigned(roads);
  const TrafficOptions warm{.start = &earlier.routes.value()};
  EXPECT_EQ(assigned(roads, warm).calls, 2);

  auto& links = roads.network.links;
  links.erase(links.begin() + 50, links.begin() + 80);
  std::ranges::reverse(links);
  roads.network.no_through = {roads.trips[0].origin};
  for (Trips& trips : roads.trips) trips.demand = trips.demand > 3 ? 0 : trips.demand + 1;
  expect_equilibrium(roads, warm);
}

TEST(Traffic, ThreadsDoNotChangeTheResult) {
  const TrafficExample roads =
      RandomRoads{.nodes = 200, .more_links = 300, .zones = 70, .demand = 0.2}.build();
  EXPECT_EQ(assigned(roads, {.threads = 1}).flows, assigned(roads, {.threads = 2}).flows);
}

// So many pairs make it worth while to start with a sample of them.
TrafficExample many_pairs() {
  return RandomRoads{.nodes = 230, .more_links = 150, .zones = 170, .demand = 0.02}.build();
}

TEST(Traffic, ASampleKeepsTheTripsToEachDestination) {
  const auto [network, trips] = many_pairs();
  const RoadModel model(network, trips, Principle::user_equilibrium, 1);
  const Demand sample = model.sample().value();
  EXPECT_LT(2 * sample.pairs(), model.demand.pairs());
  Vector surplus(model.hierarchy.up.size());
  for (Index origin = 0; origin < model.origins.size(); ++origin) {
    sample.for_each_pair(origin, [&](Slot sink, double flow) { surplus[sink] += flow; });
    model.demand.for_each_pair(origin, [&](Slot sink, double flow) { surplus[sink] -= flow; });
  }
  for (const double flow : surplus) EXPECT_LT(std::abs(flow), std::ranges::min(sample.trips));
}

TEST(Traffic, NothingOfTheSampleIsLeftInTheResult) {
  const TrafficExample roads = many_pairs();
  const TrafficResult rough = assigned(roads, {.threads = 1, .stop = {.max_calls = 1}});
  test::expect_sound_routes(roads, rough);
  EXPECT_EQ(assigned(roads, {.threads = 2, .stop = {.max_calls = 1}}).flows, rough.flows);

  // A method saved while it works on the sample starts again.
  const TrafficProblem problem(roads.network, roads.trips);
  RouteSweep first(problem);
  first.step(default_tol);
  State state;
  Fields saving = Fields::saving_to(state);
  first.visit(saving);
  RouteSweep second(problem);
  Fields loading = Fields::loading_from(state);
  second.visit(loading);
  EXPECT_EQ(solve(problem, second, {.stop = {.max_calls = 1}}).x, rough.flows);
}

TEST(Traffic, ResumesFromACheckpoint) {
  const TrafficExample roads =
      RandomRoads{.nodes = 60, .more_links = 120, .zones = 35, .demand = 1}.build();
  EXPECT_TRUE(test::resumes_exactly(
      [&](const StopRule& stop) -> Result { return assigned(roads, {.stop = stop}); }));

  // A method saved after any step, even within a pass, goes on to the same flows.
  const TrafficProblem problem(roads.network, roads.trips);
  const Vector whole = assigned(roads, {.stop = {.tol = default_tol}}).flows;
  RouteSweep first(problem);
  for (int steps = 0; steps < 12; ++steps, first.step(default_tol)) {
    State state;
    Fields saving = Fields::saving_to(state);
    first.visit(saving);
    RouteSweep second(problem);
    Fields loading = Fields::loading_from(state);
    second.visit(loading);
    EXPECT_EQ(solve(problem, second).x, whole) << steps;
  }

  // A negative gap would offer detours to no trips.
  State state;
  Fields saving = Fields::saving_to(state);
  first.visit(saving);
  state.fields["gap"] = {-0.01};
  Fields loading = Fields::loading_from(state);
  EXPECT_THROW(first.visit(loading), InvalidArgument);
}

}  // namespace
}  // namespace poise
