#include "core/check.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/vectors.hpp"

namespace poise {

std::string to_text(double value, int digits) {
  if (std::isnan(value)) return "nan";
  std::array<char, 32> text{};
  char* const first = text.data();
  char* const last = first + text.size();
  const auto written = digits > 0
                           ? std::to_chars(first, last, value, std::chars_format::general, digits)
                           : std::to_chars(first, last, value);
  return {first, written.ptr};
}

void check_vector(In values, Index size, std::string_view name) {
  if (values.size() != size) {
    refuse(name, " has ", values.size(), " entries; it must have ", size);
  }
  if (all_finite(values)) return;
  const auto bad = std::find_if(values.begin(), values.end(),
                                [](double value) { return !std::isfinite(value); });
  refuse(name, " is ", *bad, " at index ", bad - values.begin(), "; every entry must be finite");
}

void check_positive(double value, std::string_view name) {
  if (!(value > 0 && value < infinity)) {
    refuse(name, " is ", value, "; it must be positive and finite");
  }
}

}  // namespace poise
