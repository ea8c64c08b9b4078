// Gambit's strategic form: what is read must also be safe to solve.
#include "poise/games/nfg.hpp"

#include "fuzz.hpp"
#include "poise/games/solve_game.hpp"

void poise::fuzz::run(std::string_view input) {
  const Payoffs payoffs = parse_nfg(input, "input");
  expect(payoffs.matrix.values().size() <= input.size());
  const GameResult result = solve_game(payoffs, {.threads = 1, .stop = {.max_calls = 30}});
  expect(result.lower <= result.upper);
}
