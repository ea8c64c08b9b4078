// Drivers choose among three roads, and each road slows down with its share of them. At the
// equilibrium no driver can do better: every road in use takes the same time.
#include <iostream>
#include <poise/poise.hpp>

int main() try {
  using poise::In, poise::Out;
  const poise::Vector empty_road_minutes{10, 15, 40};
  // With shares x on the roads, a driver who mixes them as y expects the time <minutes(x), y>.
  const auto minutes = [&](In x, In /*y*/, Out gradient) {
    for (poise::Index road = 0; road < x.size(); ++road) {
      gradient[road] = empty_road_minutes[road] + 20 * x[road];
    }
  };
  const poise::Bifunction problem(std::make_shared<poise::Simplex>(3), {.gradient = minutes});

  poise::Optimistic learner(problem.set());
  poise::Play play(problem, learner);
  const poise::Result result = poise::solve(problem, play);

  std::cout << "Shares:";
  for (const double share : result.x) std::cout << ' ' << share;
  std::cout << '\n' << result.summary() << '\n';
  return result.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
