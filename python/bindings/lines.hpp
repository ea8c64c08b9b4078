// The text of a table, held so that a pass over all of it makes no Python string.
#pragma once

#include <deque>
#include <memory>

#include "bindings.hpp"

namespace poise::python {

using Strings = nb::typed<nb::iterable, nb::str>;

/// An immutable run of numbered lines, whose cells a delimiter parts. Python sees each delimiter as
/// `separator`. Slices and what the methods give share the text.
class Lines final {
 public:
  /// ASCII's unit separator.
  static constexpr char separator = '\x1f';

  struct Line {
    std::string_view text;
    Index number = 0;
  };

  /// With no `numbers` they count from 1.
  Lines(const Strings& texts, const std::vector<Index>& numbers);
  /// Cuts pieces of a file after each newline. No line may straddle two pieces.
  static Lines cut(const Strings& pieces);

  [[nodiscard]] std::span<const Line> all() const { return view_; }
  [[nodiscard]] char delimiter() const { return delimiter_; }
  [[nodiscard]] nb::str text(Index k) const;
  [[nodiscard]] Lines slice(Range range) const;

  /// Whether any line holds the ASCII character. A delimiter that Python does not see counts as
  /// none.
  [[nodiscard]] bool has(char mark) const;
  /// The same without quotes, if each pair is round a whole short cell that does not need them.
  [[nodiscard]] std::optional<Lines> without_idle_quotes(char delimiter) const;
  /// The lines that are not blank, as rows with this delimiter; if `trimmed`, without the empty
  /// cells at their ends.
  [[nodiscard]] Lines rows(char delimiter, bool trimmed) const;
  [[nodiscard]] Lines without_first_cell() const;

  [[nodiscard]] std::vector<Index> widths() const;
  /// For each of the `places`, which rise, its cells stripped of blanks; empty where a row ends
  /// before it.
  [[nodiscard]] std::vector<nb::typed<nb::list, nb::str>> columns(
      const std::vector<Index>& places) const;

  /// Visits each line, and heeds Ctrl-C on the way.
  template <class Visit>
  void for_each(const Visit& visit) const {
    Index unchecked = 0;
    for (const Line& line : view_) {
      visit(line);
      unchecked += line.text.size() + 1;
      if (unchecked < 1U << 16U) continue;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      unchecked = 0;
    }
  }

 private:
  Lines() = default;
  std::string_view keep(nb::handle text);
  [[nodiscard]] Lines with(std::vector<Line> lines) const;

  std::shared_ptr<std::deque<nb::bytes>> pieces_ = std::make_shared<std::deque<nb::bytes>>();
  std::shared_ptr<const std::vector<Line>> lines_;
  std::span<const Line> view_;
  char delimiter_ = separator;
};

}  // namespace poise::python
