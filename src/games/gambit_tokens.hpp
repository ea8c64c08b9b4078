#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/check.hpp"
#include "poise/games/players.hpp"

namespace poise {

/// The bytes of a file.
std::string read_text(const std::filesystem::path& path);

/// Reads the tokens of Gambit's text formats: braces, quoted strings, numbers and words. Line
/// breaks mean nothing to them. Every failure is a `ParseError` that names the file and line.
class GambitTokens final {
 public:
  static constexpr Index longest_string = Index{1} << 20U;
  static constexpr Index longest_word = 4096;

  /// `name` is for messages. Both views must outlive this.
  GambitTokens(std::string_view text, std::string_view name);

  /// Reads `NFG 1 R "title" { "player" "player" }`, or its like, and refuses other than two
  /// players.
  void header(std::string_view format, std::string_view version);

  /// Whether the next token starts with `c`, or there is none. Neither consumes anything.
  [[nodiscard]] bool at(char c);
  [[nodiscard]] bool at_end();
  /// Consumes the next token if it is the single character `c`.
  bool accept(char c);
  /// In these, `what` says what was expected.
  void expect(char c, std::string_view what);
  std::string string(std::string_view what);
  void strings(std::string_view what, std::vector<std::string>& values);
  /// One of the `letters`, as a word of its own.
  char letter(std::string_view letters, std::string_view what);
  /// An integer, decimal or fraction.
  double number(std::string_view what);
  Index count(std::string_view what);
  double payoff();
  /// The two payoffs that end an outcome, and its closing brace.
  PerPlayer<double> outcome_payoffs();

  [[nodiscard]] Index position() const { return position_; }
  [[nodiscard]] Index bytes_left() const { return text_.size() - position_; }

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    fail_at(position_, concat(parts...));
  }
  [[noreturn]] void fail_at(Index position, const std::string& message) const;

 private:
  void skip_space();
  std::string_view word();
  [[noreturn]] void unexpected(std::string_view found, std::string_view what);

  std::string_view text_;
  std::string_view name_;
  Index position_ = 0;
  Index words_ = 0;
};

}  // namespace poise
