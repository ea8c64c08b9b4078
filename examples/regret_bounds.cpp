// Greedy play and Mann's averaging on a rotation: what happened, beside what the theory promises.
#include <iostream>
#include <poise/poise.hpp>

int main() try {
  // f_x(y) = |y - J x|^2 / 2 on the unit disc, for a quarter turn J.
  const auto disc = std::make_shared<poise::Ball>(2);
  const auto problem = std::make_shared<poise::Quadratic>(
      disc, poise::QuadraticTerms{poise::scaled_identity(2), poise::Matrix{{0, 1}, {-1, 0}}});
  std::cout << poise::diagnose(*problem).summary() << '\n';

  for (const char* name : {"greedy", "mann"}) {
    const auto learner = poise::make_learner(name, disc, {.x0 = {1, 0}});
    poise::Run run = poise::play(problem, *learner, {.rounds = 1000});
    std::cout << '\n' << name << ": static regret " << run.static_regret().value << '\n';
    for (const poise::Bound& bound : run.report().bounds) {
      std::cout << "  " << bound.name << ": " << bound.quantity << ' ' << bound.measured
                << (bound.upper ? " <= " : " >= ") << bound.value << '\n';
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
