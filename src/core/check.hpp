// Messages, and the checks of a caller's input that every part shares.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "poise/core/errors.hpp"
#include "poise/core/types.hpp"

namespace poise {

/// `value` in `digits` significant digits, or by default in as few as identify it. Ignores the
/// locale.
std::string to_text(double value, int digits = 0);
inline std::string to_text(std::integral auto value) { return std::to_string(value); }
inline std::string to_text(std::string_view text) { return std::string(text); }

template <class... Parts>
std::string concat(const Parts&... parts) {
  return (to_text(parts) + ...);
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw InvalidArgument(concat(parts...));
}

/// Refuses `values` unless it has `size` entries, all finite. `name` starts the message.
void check_vector(In values, Index size, std::string_view name);

/// Refuses `value` unless it is finite and above zero.
void check_positive(double value, std::string_view name);

}  // namespace poise
