#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace poise {

enum class Holds : std::uint8_t {
  always,
  with_high_probability,  ///< over the noise, except with the chance `PlayOptions::risk`
  in_expectation,         ///< of the mean over the noise; one run may exceed it
};

std::string_view name(Holds holds);

/// What the theory promises about a run, beside what was measured.
struct Bound {
  std::string name;
  /// What is bounded, such as "dynamic regret".
  std::string quantity;
  bool upper = true;
  Holds holds = Holds::always;
  /// Widened by the errors of rounding, of inner solves and of the computed equilibrium.
  double value = 0;
  /// For a dual residual, the most that a search found.
  double measured = 0;
};

struct LeftOut {
  std::string name;
  /// The first assumption that fails.
  std::string reason;
};

struct Report {
  std::vector<Bound> bounds;
  std::vector<LeftOut> left_out;
};

}  // namespace poise
