#include "core/vectors.hpp"

#include <cmath>

namespace poise {

double norm(In a) {
  const double squares = dot(a, a);
  if (std::isnan(squares) || (squares > 1e-280 && squares < infinity)) return std::sqrt(squares);
  const Survey seen = survey(a);
  const double unit = std::max({0.0, seen.most, -seen.least});
  if (unit == 0 || unit == infinity) return unit;
  double scaled = 0;
  for (const double value : a) scaled += (value / unit) * (value / unit);
  return unit * std::sqrt(scaled);
}

double median(Out values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace poise
