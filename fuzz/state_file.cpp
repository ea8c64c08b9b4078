// The bytes of a checkpoint: what is read is written again as the same state.
#include "poise/core/state_file.hpp"

#include <sstream>

#include "fuzz.hpp"

namespace {

std::string rewritten(std::string_view bytes) {
  std::istringstream in{std::string(bytes)};
  std::ostringstream out;
  poise::write_state(poise::read_state(in), out);
  return out.str();
}

}  // namespace

void poise::fuzz::run(std::string_view input) {
  const std::string once = rewritten(input);
  expect(once.size() <= input.size() && rewritten(once) == once);
}
