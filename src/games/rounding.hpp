#pragma once

#include <cmath>

namespace poise {

/// a + b, rounded in the direction of `towards` (Knuth's two-sum gives the error's sign).
inline double add_towards(double a, double b, double towards) {
  const double total = a + b;
  const double b_part = total - a;
  const double lost = (a - (total - b_part)) + (b - b_part);
  return lost != 0 && (lost > 0) == (towards > 0) ? std::nextafter(total, towards) : total;
}

}  // namespace poise
