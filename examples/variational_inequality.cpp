// Three firms choose outputs up to their capacities, at a price of 100 less the total. At the Nash
// equilibrium none gains by changing its own output.
#include <iostream>
#include <numeric>
#include <poise/poise.hpp>

int main() try {
  const poise::Vector unit_cost{10, 20, 30};
  const auto marginal_loss = [&](poise::In output, poise::Out loss) {
    const double price = 100 - std::accumulate(output.begin(), output.end(), 0.0);
    for (poise::Index firm = 0; firm < output.size(); ++firm) {
      loss[firm] = unit_cost[firm] - (price - output[firm]);
    }
  };
  const poise::Vector none(3, 0);
  const auto capacities = std::make_shared<poise::Box>(none, poise::Vector{25, 40, 40});

  const poise::VIResult result = poise::solve_vi(marginal_loss, none, capacities, {}, {.mu = 1});

  std::cout << "Outputs:";
  for (const double output : result.x) std::cout << ' ' << output;
  std::cout << '\n' << result.summary() << '\n';
  return result.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
