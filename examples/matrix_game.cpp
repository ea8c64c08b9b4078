// Solves the game in a .nfg file, or else a small one written here.
#include <iostream>
#include <poise/poise.hpp>

int main(int argc, char** argv) try {
  const poise::Payoffs payoffs =
      argc > 1 ? poise::read_nfg(argv[1])
               : poise::Payoffs{poise::Matrix{{4, -2, 1, 3}, {-3, 5, 0, -1}, {2, -1, -4, 6}}};
  const poise::GameResult result = poise::solve_game(payoffs, {.stop = {.max_seconds = 60}});

  std::cout << "Value " << result.value << "\nRow player's mix:";
  for (const double probability : result.row) std::cout << ' ' << probability;
  std::cout << '\n' << result.summary() << '\n';
  return result.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
