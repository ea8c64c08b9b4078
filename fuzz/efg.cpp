// Gambit's extensive form: what is read must also be safe to solve.
#include "poise/games/efg.hpp"

#include "fuzz.hpp"
#include "poise/games/solve_tree.hpp"

void poise::fuzz::run(std::string_view input) {
  const GameTree tree = parse_efg(input, "input");
  const TreeResult result = solve_game(tree, {.threads = 1, .stop = {.max_calls = 150}});
  expect(result.lower <= result.upper);
}
