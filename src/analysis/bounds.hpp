#pragma once

#include "analysis/facts.hpp"
#include "poise/analysis/report.hpp"

namespace poise {

inline constexpr std::string_view dynamic_regret_label = "dynamic regret";

/// A bound whose `value` and `measured` are still to be computed. Either may throw `Unmet`.
struct Claim {
  std::string_view name;
  std::string_view quantity;
  std::function<double()> value;
  std::function<Measured()> measured;
  bool upper = true;
  Holds holds = Holds::always;
};

/// Adds the claim to the report's bounds, or to what is left out. That is also where it goes if the
/// run contradicts it, since then something that the caller declared is false.
void enter(const Claim& claim, Report& report);

/// Enters every bound on the plain dynamic regret.
void bound_dynamic_regret(const Facts& facts, Report& report);

}  // namespace poise
