// Assigns the TNTP trips in one file to the network in another, or else those of a small town.
#include <algorithm>
#include <cstdio>
#include <poise/traffic/assign_traffic.hpp>
#include <poise/traffic/built_in.hpp>
#include <poise/traffic/tntp.hpp>

int main(int argc, char** argv) try {
  const auto [network, trips] = argc > 2 ? poise::TrafficExample{poise::read_tntp_network(argv[1]),
                                                                 poise::read_tntp_trips(argv[2])}
                                         : poise::built_in_network("river-town").value();
  const poise::TrafficResult result =
      poise::assign_traffic(network, trips, {.stop = {.tol = 1e-12}});

  std::printf("%g trips pay %g. The busiest link carries %g.\n", result.demand, result.total_cost,
              std::ranges::max(result.flows));
  std::puts(result.summary().c_str());
  return result.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
