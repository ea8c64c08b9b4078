// Combines three forecasts of a wave, of which the best changes half way.
#include <cmath>
#include <iostream>

#include "poise/poise.hpp"

int main() {
  constexpr int days = 2000;
  poise::Combiner combiner(3);
  double squared_error = 0;
  for (int day = 0; day < days; ++day) {
    const double target = std::sin(0.1 * day);
    const double bias = day < days / 2 ? 0 : 1;
    const poise::Vector forecasts{target + bias, target + 1 - bias, target + 2};
    squared_error += std::pow(combiner.ask(forecasts) - target, 2);
    combiner.tell(forecasts, target);
  }
  const double rmse = std::sqrt(squared_error / days);
  std::cout << "RMSE " << rmse << ", against 0.5 for the best fixed mix\n";
  return rmse < 0.5 ? 0 : 1;
}
