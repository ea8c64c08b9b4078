#pragma once

#include <functional>
#include <map>

#include "core/check.hpp"
#include "poise/traffic/road_network.hpp"
#include "traffic/tntp_heading.hpp"

namespace poise {

/// The lines of a TNTP file, read a block at a time. Tags and comments are set aside.
class TntpLines final {
 public:
  struct Tag {
    Index line;
    std::string text;
    double value;
  };

  /// Fills a block unless the file ends, and returns how much it wrote; or nothing, if it failed.
  using Source = std::function<std::optional<Index>(std::span<char>)>;

  TntpLines(Source source, std::string_view name);

  /// The next line with data, less its comment and leading space. It is valid until the next call.
  std::optional<std::string_view> next();
  [[nodiscard]] Index line() const { return line_; }

  /// A tag read so far, by its name in lower case. Its value must be a number, at least 0.
  [[nodiscard]] std::optional<Tag> tag(std::string_view name) const;
  /// The latest comment that named the columns of links, and its line; or else the format's own.
  [[nodiscard]] const std::pair<Index, TntpHeading>& heading() const { return heading_; }

  /// Each takes a field off the front of `rest`, with the space after it. `what` is for messages.
  double take_number(std::string_view& rest, std::string_view what) const;
  NodeId take_node(std::string_view& rest, std::string_view what) const;

  template <class... Parts>
  [[noreturn]] void fail_at(Index line, const Parts&... parts) const {
    throw ParseError(concat(name_, ":", line, ": ", parts...));
  }
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    fail_at(line_, parts...);
  }
  [[noreturn]] void expected(std::string_view what, std::string_view rest) const;

 private:
  std::optional<std::string_view> next_raw();
  void read_block();
  std::string_view keep_tag(std::string_view text);

  Source source_;
  std::string name_;
  std::string block_;
  std::string_view unread_;
  bool ended_ = false;
  Index line_ = 0;
  std::map<std::string, std::pair<Index, std::string>, std::less<>> tags_;
  std::pair<Index, TntpHeading> heading_;
};

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

inline std::string_view without_blanks(std::string_view text) {
  Index blanks = 0;
  while (blanks < text.size() && is_blank(text[blanks])) ++blanks;
  return text.substr(blanks);
}

std::string in_lower_case(std::string_view text);

}  // namespace poise
