// Assigns the TNTP trips in one file to the network in another, or else those of a small town. It
// then widens the dearest link, and starts from the first result.
#include <algorithm>
#include <iostream>
#include <poise/traffic/assign_traffic.hpp>
#include <poise/traffic/built_in.hpp>
#include <poise/traffic/tntp.hpp>

int main(int argc, char** argv) try {
  auto [network, trips] = argc > 2 ? poise::TrafficExample{poise::read_tntp_network(argv[1]),
                                                           poise::read_tntp_trips(argv[2])}
                                   : poise::built_in_network("river-town").value();
  const poise::TrafficResult before =
      poise::assign_traffic(network, trips, {.stop = {.tol = 1e-12}});
  std::cout << "All trips pay " << before.total_cost << ".\n" << before.summary() << '\n';

  const auto dearest = std::ranges::max_element(before.costs) - before.costs.begin();
  poise::RoadLink& link = *(network.links.begin() + dearest);
  link.capacity *= 2;
  const poise::TrafficResult after =
      poise::assign_traffic(network, trips, {.start = &before.routes.value()});
  std::cout << "With twice the capacity from " << link.from << " to " << link.to << ", they pay "
            << after.total_cost << ".\n"
            << after.summary() << '\n';
  return before.converged() && after.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
