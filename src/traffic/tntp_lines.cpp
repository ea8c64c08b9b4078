#include "traffic/tntp_lines.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "poise/traffic/tntp.hpp"

namespace poise {
namespace {

bool ends_field(char c) { return is_blank(c) || c == ';' || c == ':'; }

// Takes a whole field off `rest`, or returns false and leaves it. A comma may end a field, but not
// before a digit, where it could be a decimal mark or group thousands.
template <class Number>
bool take(std::string_view& rest, Number& value) {
  const char* const end = rest.data() + rest.size();
  const char* const start = rest.data() + (rest.starts_with('+') ? 1 : 0);
  const auto [stop, error] = std::from_chars(start, end, value);
  if (error != std::errc()) return false;
  if (stop != end && !ends_field(*stop) &&
      !(*stop == ',' && (stop + 1 == end || is_blank(stop[1])))) {
    return false;
  }
  rest = without_blanks({stop, end});
  return true;
}

}  // namespace

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

TntpLines::TntpLines(Source source, std::string_view name)
    : source_(std::move(source)), name_(name) {
  read_block();
  if (unread_.starts_with("\xef\xbb\xbf")) unread_.remove_prefix(3);
  if (unread_.substr(0, 8).find('\0') != std::string_view::npos) {
    fail_at(1, "found a zero byte; if this is text, save it as UTF-8 or give --encoding utf-16");
  }
}

void TntpLines::read_block() {
  const Index kept = unread_.size();
  if (kept > longest_tntp_line) {
    fail_at(line_ + 1, "the line is longer than ", longest_tntp_line, " bytes; break it up");
  }
  // Blocks start small, for small files.
  const Index wanted = std::max(kept, std::clamp<Index>(2 * block_.size(), 1U << 11U, 1U << 15U));
  block_.erase(0, block_.size() - kept);
  block_.resize(kept + wanted);
  const std::optional<Index> count = source_(std::span(block_).subspan(kept));
  if (!count) fail_at(line_ + 1, "the file cannot be read");
  block_.resize(kept + *count);
  ended_ = block_.size() < kept + wanted;
  unread_ = block_;
}

std::optional<std::string_view> TntpLines::next_raw() {
  for (;; read_block()) {
    // Looking only so far for a line feed keeps a file that has none from taking quadratic time.
    Index end = 0;
    for (Index reach = 256; end < unread_.size(); reach *= 2) {
      const std::string_view ahead = unread_.substr(0, reach);
      end = std::min(ahead.find('\n'), ahead.size());
      end = std::min(ahead.substr(0, end).find('\r'), end);
      if (end < ahead.size()) break;
    }
    if (!ended_ && end + 1 >= unread_.size()) continue;
    if (unread_.empty()) return std::nullopt;
    const std::string_view text = unread_.substr(0, end);
    end += unread_.substr(end).starts_with("\r\n") ? 2 : 1;
    unread_.remove_prefix(std::min(end, unread_.size()));
    ++line_;
    return text;
  }
}

std::optional<std::string_view> TntpLines::next() {
  while (const auto raw = next_raw()) {
    std::string_view text = without_blanks(*raw);
    while (text.starts_with('<')) text = without_blanks(keep_tag(text));
    if (text.empty() || text == "\x1a") continue;
    if (text.front() != '~') return text.substr(0, text.find('~'));
    if (auto heading = as_heading(in_lower_case(text.substr(1))))
      heading_ = {line_, std::move(*heading)};
  }
  return std::nullopt;
}

// Returns what follows the tag and its value.
std::string_view TntpLines::keep_tag(std::string_view text) {
  const Index close = text.find('>');
  if (close == std::string_view::npos) fail("the tag has no closing >");
  std::string name = in_lower_case(without_blanks(text.substr(1, close - 1)));
  std::ranges::replace(name, '_', ' ');
  name.erase(name.find_last_not_of(" \t") + 1);
  if (name == "first through node") name = "first thru node";
  const std::string_view rest = without_blanks(text.substr(close + 1));
  if (name == "original header") return {};
  if (name == "end of metadata") return rest;
  // The format's other tags have one number. The text of an unknown one runs on to the next tag.
  const bool numeric = name.starts_with("number of ") || name.ends_with(" factor") ||
                       name == "first thru node" || name == "total od flow" ||
                       name == "demand multiplier";
  const Index end = std::min(rest.find_first_of(numeric ? "<~ \t" : "<~"), rest.size());
  if (numeric) tags_[name] = {line_, std::string(rest.substr(0, end))};
  return numeric || rest.find('>', end) != std::string_view::npos ? rest.substr(end) : "";
}

std::optional<TntpLines::Tag> TntpLines::tag(std::string_view name) const {
  const auto found = tags_.find(name);
  if (found == tags_.end() || found->second.second.empty()) return std::nullopt;
  const auto& [line, text] = found->second;
  std::string_view rest = text;
  double value = 0;
  if (!take(rest, value) || !(value >= 0 && value <= largest_traffic_value)) {
    fail_at(line, "<", name, "> must be followed by a number that is not negative");
  }
  return Tag{line, text.substr(0, text.find_first_of(" \t;")), value};
}

double TntpLines::take_number(std::string_view& rest, std::string_view what) const {
  double value = 0;
  if (!take(rest, value)) expected(concat("a number for ", what), rest);
  return value;
}

NodeId TntpLines::take_node(std::string_view& rest, std::string_view what) const {
  NodeId id = 0;
  if (take(rest, id)) return id;
  // A program that holds its table as floating point writes node 12 as 12.0.
  const std::string_view field = rest;
  double value = 0;
  if (!take(rest, value) || value != std::trunc(value) || !(std::abs(value) < 0x1p53)) {
    expected(concat("a whole number for ", what), field);
  }
  const std::string_view written = field.substr(0, field.size() - rest.size());
  const auto digits = std::ranges::count_if(written.substr(0, written.find_first_of("eE")),
                                            [](char c) { return c >= '0' && c <= '9'; });
  if (std::abs(value) >= std::pow(10, std::max<double>(static_cast<double>(digits), 6))) {
    expected(concat("every digit of ", what), field);
  }
  return static_cast<NodeId>(value);
}

void TntpLines::expected(std::string_view what, std::string_view rest) const {
  if (rest.empty()) fail("expected ", what, ", and found the end of the line");
  std::string field(rest.substr(0, std::min<Index>(rest.find_first_of(" \t;", 1), 40)));
  for (char& c : field) c = c >= ' ' && c <= '~' ? c : '?';
  const bool comma = field.find(',') != std::string::npos;
  fail(
      "expected ", what, ", and found '", field, "'",
      comma ? "; write numbers with a decimal point and no commas, and part them with spaces" : "");
}

}  // namespace poise
