#include "lines.hpp"

#include <algorithm>

namespace poise::python {
namespace {

// A workbook's cell may hold half of a surrogate pair.
constexpr const char* any_code_point = "surrogatepass";

nb::str decoded(std::string_view text) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is given.
  PyObject* const made = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), any_code_point);
  if (made == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(made);
}

bool is_visible_ascii(char c) { return c > ' ' && c <= '~'; }

// What else counts as a blank is left to Python.
nb::str stripped(std::string_view cell) {
  if (cell.empty() || (is_visible_ascii(cell.front()) && is_visible_ascii(cell.back()))) {
    return decoded(cell);
  }
  return nb::borrow<nb::str>(decoded(cell).attr("strip")());
}

std::string_view without_empty_end(std::string_view text, char delimiter) {
  for (;;) {
    const char last = text.empty() ? '\0' : text.back();
    if (last == '\n' || last == ' ' || last == '\t' || last == delimiter) {
      text.remove_suffix(1);
    } else if (text.ends_with("\u00a0")) {
      text.remove_suffix(2);
    } else {
      return text;
    }
  }
}

// Takes the first cell off `row`.
std::string_view next_cell(std::string_view& row, char delimiter) {
  const std::string_view cell = row.substr(0, row.find(delimiter));
  row.remove_prefix(std::min(cell.size() + 1, row.size()));
  return cell;
}

nb::str as_python_sees(std::string_view text, char delimiter) {
  if (delimiter == Lines::separator) return decoded(text);
  std::string joined(text);
  for (char& c : joined) c = c == delimiter ? Lines::separator : c;
  return decoded(joined);
}

bool is_blank(std::string_view row, char delimiter) {
  return std::ranges::none_of(row, [=](char c) { return c != delimiter && is_visible_ascii(c); }) &&
         nb::len(as_python_sees(row, delimiter).attr("strip")()) == 0;
}

// Appends the line without its quotes, and returns whether that leaves its cells as they are.
bool append_unquoted(std::string_view line, char delimiter, std::string& text) {
  constexpr Index longest_cell = 1024;
  for (Index open = line.find('"'); open != std::string_view::npos; open = line.find('"')) {
    const Index close = line.find('"', open + 1);
    if (close - open > longest_cell || (open > 0 && line[open - 1] != delimiter)) return false;
    const std::string_view cell = line.substr(open + 1, close - open - 1);
    text.append(line.substr(0, open)).append(cell);
    line.remove_prefix(close + 1);
    const bool ends = line.empty() || line.front() == delimiter || line.front() == '\n';
    if (!ends || cell.find(delimiter) != std::string_view::npos) return false;
  }
  text.append(line);
  return true;
}

}  // namespace

Lines::Lines(const Strings& texts, const std::vector<Index>& numbers) {
  std::vector<Line> lines;
  for (const nb::handle text : texts) {
    if (lines.size() % 1024 == 0 && PyErr_CheckSignals() != 0) throw nb::python_error();
    lines.push_back({keep(text), numbers.empty() ? lines.size() + 1 : numbers.at(lines.size())});
  }
  *this = with(std::move(lines));
}

Lines Lines::cut(const Strings& pieces) {
  Lines whole;
  std::vector<Line> lines;
  for (const nb::handle piece : pieces) {
    for (std::string_view rest = whole.keep(piece); !rest.empty();) {
      const Index length = std::min(rest.find('\n'), rest.size() - 1) + 1;
      lines.push_back({rest.substr(0, length), lines.size() + 1});
      rest.remove_prefix(length);
    }
  }
  return whole.with(std::move(lines));
}

std::string_view Lines::keep(nb::handle text) {
  PyObject* const encoded = PyUnicode_AsEncodedString(text.ptr(), "utf-8", any_code_point);
  if (encoded == nullptr) throw nb::python_error();
  const nb::bytes& kept = pieces_->emplace_back(nb::steal<nb::bytes>(encoded));
  return {kept.c_str(), kept.size()};
}

Lines Lines::with(std::vector<Line> lines) const {
  Lines other = *this;
  other.lines_ = std::make_shared<const std::vector<Line>>(std::move(lines));
  other.view_ = *other.lines_;
  return other;
}

nb::str Lines::text(Index k) const { return as_python_sees(view_[k].text, delimiter_); }

Lines Lines::slice(Range range) const {
  Lines part = *this;
  part.view_ = range.of(view_);
  return part;
}

bool Lines::has(char mark) const {
  const bool hidden = mark == delimiter_ && mark != separator;
  return !hidden && std::ranges::any_of(view_, [=](const Line& line) {
    return line.text.find(mark) != std::string_view::npos;
  });
}

std::optional<Lines> Lines::without_idle_quotes(char delimiter) const {
  Lines bare;
  std::vector<Line> lines;
  std::string text;
  bool idle = true;
  for_each([&](const Line& line) {
    text.clear();
    idle = idle && append_unquoted(line.text, delimiter, text);
    if (!idle) return;
    const nb::bytes& kept = bare.pieces_->emplace_back(text.data(), text.size());
    lines.push_back({{kept.c_str(), kept.size()}, line.number});
  });
  return idle ? std::optional(bare.with(std::move(lines))) : std::nullopt;
}

Lines Lines::rows(char delimiter, bool trimmed) const {
  std::vector<Line> filled;
  filled.reserve(view_.size());
  for_each([&](const Line& line) {
    const std::string_view text = trimmed ? without_empty_end(line.text, delimiter) : line.text;
    if (!text.empty() && !is_blank(text, delimiter)) filled.push_back({text, line.number});
  });
  Lines table = with(std::move(filled));
  table.delimiter_ = delimiter;
  return table;
}

Lines Lines::without_first_cell() const {
  std::vector<Line> rests(view_.begin(), view_.end());
  for (Line& line : rests) next_cell(line.text, delimiter_);
  return with(std::move(rests));
}

std::vector<Index> Lines::widths() const {
  std::vector<Index> counts;
  counts.reserve(view_.size());
  for_each([&](const Line& line) {
    counts.push_back(1 + static_cast<Index>(std::ranges::count(line.text, delimiter_)));
  });
  return counts;
}

std::vector<nb::typed<nb::list, nb::str>> Lines::columns(const std::vector<Index>& places) const {
  std::vector<nb::typed<nb::list, nb::str>> found(places.size());
  for_each([&](const Line& line) {
    std::string_view rest = line.text;
    for (Index k = 0, place = 0; k < places.size(); ++k, ++place) {
      for (; place < places[k] && !rest.empty(); ++place) next_cell(rest, delimiter_);
      found[k].append(stripped(next_cell(rest, delimiter_)));
    }
  });
  return found;
}

}  // namespace poise::python
