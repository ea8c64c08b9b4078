#pragma once

#include "poise/core/types.hpp"

namespace poise {

/// A sum that keeps what each addition rounds away. A gap of 1e-14 is the difference of two sums of
/// up to millions of terms.
class CarefulSum final {
 public:
  void add(double term) {
    const double next = sum_ + term;
    const double part = next - sum_;
    lost_ += (sum_ - (next - part)) + (term - part);
    sum_ = next;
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
