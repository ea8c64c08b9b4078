#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "poise/core/types.hpp"

namespace poise {

/// What a comment that names the columns of the links says about them.
struct TntpHeading {
  /// The field that holds the toll, counted from 1, or 0 if none does.
  Index toll_field = 9;
  /// A column among the first seven that is not in the format's place for it, if there is one.
  std::string misplaced;
};

/// Empty if the comment, which is in lower case and has no ~, is something else.
std::optional<TntpHeading> as_heading(std::string_view comment);

}  // namespace poise
