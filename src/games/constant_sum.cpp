#include "games/constant_sum.hpp"

#include <cmath>

#include "core/vectors.hpp"

namespace poise {

SumCheck check_constant_sum(In first, In second) {
  const auto size = [&](Index k) { return std::abs(first[k]) + std::abs(second[k]); };
  SumCheck check;
  for (Index k = 0; k < first.size(); ++k) {
    if (size(k) < size(check.reference)) check.reference = k;
  }
  const double constant = first[check.reference] + second[check.reference];
  const Survey payoffs = survey(first);
  Interval differences;
  for (Index k = 0; k < first.size(); ++k) {
    const double difference = (first[k] + second[k]) - constant;
    const double sizes = size(k) + size(check.reference);
    const double allowed =
        1e-5 * std::min(sizes, payoffs.most - payoffs.least) + 4 * epsilon * sizes;
    if (!(std::abs(difference) <= allowed)) {
      check.offender = k;
      break;
    }
    differences = {std::min(differences.lower, difference),
                   std::max(differences.upper, difference)};
  }
  check.error = differences.upper - differences.lower;
  return check;
}

}  // namespace poise
