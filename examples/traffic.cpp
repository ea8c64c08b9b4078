// Assigns the TNTP trips in one file to the network in another, or else those of a small town.
#include <algorithm>
#include <iostream>
#include <poise/traffic/assign_traffic.hpp>
#include <poise/traffic/built_in.hpp>
#include <poise/traffic/tntp.hpp>

int main(int argc, char** argv) try {
  const auto [network, trips] = argc > 2 ? poise::TrafficExample{poise::read_tntp_network(argv[1]),
                                                                 poise::read_tntp_trips(argv[2])}
                                         : poise::built_in_network("river-town").value();
  const poise::TrafficResult result =
      poise::assign_traffic(network, trips, {.stop = {.tol = 1e-12}});

  const auto busiest =
      static_cast<poise::Index>(std::ranges::max_element(result.flows) - result.flows.begin());
  std::cout << result.demand << " trips pay " << result.total_cost << ". The busiest link, from "
            << network.links[busiest].from << " to " << network.links[busiest].to << ", carries "
            << result.flows[busiest] << ".\n"
            << result.summary() << '\n';
  return result.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
