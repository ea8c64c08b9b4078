#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace poise {

/// The start of a user's text, for a message. Only printable ASCII is echoed, so that the message
/// is valid and harmless whatever the text holds.
inline std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 40));
  std::replace_if(shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return shown;
}

}  // namespace poise
