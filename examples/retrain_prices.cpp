// A shop fits its price to last week's demand, which that price drove away. Plain retraining swings
// between too high and too low.
#include <cmath>
#include <iostream>
#include <poise/control/retrain.hpp>

int main() try {
  const auto refit = [](poise::In price, poise::Out fitted) {
    const double demand = 100 * std::exp(-price[0] / 2);
    fitted[0] = 1 + demand / 2;
  };
  const poise::RetrainResult result = poise::retrain(refit, poise::Vector{1});
  std::cout << "Stable price: " << result.x[0] << '\n' << result.report << '\n';
  return result.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
