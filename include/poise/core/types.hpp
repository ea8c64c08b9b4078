#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace poise {

using Index = std::size_t;
using Vector = std::vector<double>;

/// Views of a vector that a function reads (`In`) or writes (`Out`). Functions called every round
/// trust their lengths; those that take a caller's data check them.
using In = std::span<const double>;
using Out = std::span<double>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// A run of consecutive coordinates.
struct Range {
  Index start = 0;
  Index size = 0;

  template <class T>
  [[nodiscard]] std::span<T> of(std::span<T> whole) const {
    return whole.subspan(start, size);
  }
};

/// The closed interval [lower, upper].
struct Interval {
  double lower = 0;
  double upper = 0;
};

}  // namespace poise
