// A TNTP network, then '@' and its trips: what is read must also be safe to solve.
#include "poise/traffic/tntp.hpp"

#include <sstream>

#include "fuzz.hpp"
#include "poise/traffic/assign_traffic.hpp"

void poise::fuzz::run(std::string_view input) {
  const Index cut = std::min(input.find('@'), input.size());
  std::istringstream links{std::string(input.substr(0, cut))};
  std::istringstream demand{std::string(input.substr(std::min(cut + 1, input.size())))};
  const std::vector<Trips> trips = read_tntp_trips(demand, "trips");
  const RoadNetwork network = read_tntp_network(links, "net");
  const TrafficResult result =
      assign_traffic(network, trips, {.threads = 1, .stop = {.max_seconds = 2, .max_calls = 6}});
  expect(result.flows.size() == network.links.size());
}
