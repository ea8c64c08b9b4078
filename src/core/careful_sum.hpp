#pragma once

#include <cmath>

#include "poise/core/types.hpp"

namespace poise {

/// What the floating-point sum of `a` and `b` rounds away, exactly (Knuth's two-sum).
inline double lost_in_sum(double a, double b) {
  const double total = a + b;
  const double part = total - a;
  return (a - (total - part)) + (b - part);
}

/// a + b, rounded in the direction of `towards`.
inline double add_towards(double a, double b, double towards) {
  const double lost = lost_in_sum(a, b);
  return lost != 0 && (lost > 0) == (towards > 0) ? std::nextafter(a + b, towards) : a + b;
}

/// A sum that keeps what each addition rounds away.
class CarefulSum final {
 public:
  void add(double term) {
    lost_ += lost_in_sum(sum_, term);
    sum_ += term;
  }
  [[nodiscard]] double value() const { return sum_ + lost_; }

 private:
  double sum_ = 0;
  double lost_ = 0;
};

inline double careful_dot(In a, In b) {
  CarefulSum sum;
  for (Index i = 0; i < a.size(); ++i) sum.add(a[i] * b[i]);
  return sum.value();
}

inline double careful_sum(In terms) {
  CarefulSum sum;
  for (const double term : terms) sum.add(term);
  return sum.value();
}

}  // namespace poise
