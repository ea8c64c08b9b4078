#include "games/gambit_tokens.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <optional>
#include <sstream>

#include "games/excerpt.hpp"
#include "poise/core/interrupt.hpp"
#include "poise/games/matrix_game.hpp"

namespace poise {
namespace {

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool ends_word(char c) { return is_space(c) || c == '{' || c == '}' || c == '"' || c == ','; }

template <class T>
std::optional<T> parse(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::string read_text(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) refuse(path.string(), ": cannot open the file; check its path and permissions");
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

GambitTokens::GambitTokens(std::string_view text, std::string_view name)
    : text_(text), name_(name) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text_.starts_with(byte_order_mark)) position_ = byte_order_mark.size();
}

void GambitTokens::header(std::string_view format, std::string_view version) {
  const std::string expected = concat("the header ", format, " ", version, " R");
  for (const std::string_view part : {format, version}) {
    if (const std::string_view found = word(); found != part) unexpected(found, expected);
  }
  if (const auto found = word(); found != "R" && found != "D") unexpected(found, expected);
  string("the game's title");
  std::vector<std::string> players;
  strings("the players' names", players);
  if (players.size() != 2) {
    fail("the game has ", players.size(), players.size() == 1 ? " player" : " players",
         "; poise solves two-player games only");
  }
}

void GambitTokens::skip_space() {
  while (position_ < text_.size() && is_space(text_[position_])) ++position_;
}

bool GambitTokens::at_end() {
  skip_space();
  return position_ == text_.size();
}

bool GambitTokens::at(char c) { return !at_end() && text_[position_] == c; }

bool GambitTokens::accept(char c) {
  if (!at(c)) return false;
  ++position_;
  return true;
}

void GambitTokens::expect(char c, std::string_view what) {
  if (!accept(c)) unexpected(word(), concat("'", std::string(1, c), "' for ", what));
}

std::string_view GambitTokens::word() {
  if (++words_ % 4096 == 0) heed_interrupt();
  skip_space();
  const Index start = position_;
  while (position_ < text_.size() && !ends_word(text_[position_])) {
    if (++position_ - start > longest_word) fail("a word is over ", longest_word, " characters");
  }
  return text_.substr(start, position_ - start);
}

std::string GambitTokens::string(std::string_view what) {
  expect('"', what);
  const Index start = position_;
  std::string value;
  for (; position_ < text_.size() && value.size() <= longest_string; ++position_) {
    if (text_[position_] == '"') {
      ++position_;
      return value;
    }
    if (text_.substr(position_, 2) == "\\\"") ++position_;
    value += text_[position_];
  }
  fail_at(start, "a string opens here and does not close within 1 MiB; add the missing quote");
}

void GambitTokens::strings(std::string_view what, std::vector<std::string>& values) {
  expect('{', what);
  values.clear();
  while (!accept('}')) values.push_back(string(what));
}

char GambitTokens::letter(std::string_view letters, std::string_view what) {
  const std::string_view text = word();
  if (text.size() != 1 || letters.find(text) == std::string_view::npos) unexpected(text, what);
  return text[0];
}

double GambitTokens::number(std::string_view what) {
  const std::string_view text = word();
  const Index slash = text.find('/');
  const auto numerator = parse<double>(text.substr(0, slash));
  const auto denominator =
      slash == std::string_view::npos ? 1.0 : parse<double>(text.substr(slash + 1));
  if (!numerator || !denominator || !std::isfinite(*numerator / *denominator)) {
    unexpected(text, concat(what, ", a finite number such as -2, 0.5 or 1/3"));
  }
  return *numerator / *denominator;
}

Index GambitTokens::count(std::string_view what) {
  const std::string_view text = word();
  const auto value = parse<Index>(text);
  if (!value) unexpected(text, concat(what, ", a whole number"));
  return *value;
}

double GambitTokens::payoff() {
  const double value = number("a payoff");
  if (std::abs(value) > largest_payoff) {
    fail("the payoff ", value, " is past the limit of ", largest_payoff, "; rescale");
  }
  return value;
}

PerPlayer<double> GambitTokens::outcome_payoffs() {
  PerPlayer<double> payoffs{};
  for (double& value : payoffs) {
    value = payoff();
    accept(',');
  }
  expect('}', "the end of an outcome with two payoffs");
  return payoffs;
}

void GambitTokens::unexpected(std::string_view found, std::string_view what) {
  if (found.empty() && at_end()) fail("the file ends too early; expected ", what);
  fail("found '", excerpt(found.empty() ? text_.substr(position_, 1) : found), "'; expected ",
       what);
}

void GambitTokens::fail_at(Index position, const std::string& message) const {
  // An error at the very end belongs to the last line that has anything on it.
  position = std::min(position, text_.find_last_not_of(" \t\r\n") + 1);
  const std::string_view before = text_.substr(0, position);
  throw ParseError(
      concat(name_, ":", std::count(before.begin(), before.end(), '\n') + 1, ": ", message));
}

}  // namespace poise
