#pragma once

#include <stdexcept>

namespace poise {

/// Bad input. The message says where, what was found and what to do.
class InvalidArgument : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Bad input in a file. The message starts with `name:line:`.
class ParseError final : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

}  // namespace poise
