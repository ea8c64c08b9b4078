// The inner loops of reading and writing tables.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "lines.hpp"
#include "tensor.hpp"

namespace poise::python {
namespace {

constexpr std::ptrdiff_t longest_number = 4096;

class RowParser {
 public:
  /// A space as the `delimiter` stands for any run of blanks. A cell that is one of the `missing`
  /// words, in any letter case, is NaN. If there are any, so is one past the end of its row.
  RowParser(char delimiter, char decimal, std::span<const std::string> missing)
      : delimiter_(delimiter), decimal_(decimal), missing_(missing) {}

  /// Whether the row has a number at each of `places`, which rise. With no places, whether it has
  /// as many numbers as `values`, and nothing else.
  bool parse(std::string_view row, std::span<const Index> places, Out values) {
    if (decimal_ == ',') row = with_points(row);
    at_ = row.data();
    end_ = at_ + row.size();
    Index place = 0;
    for (Index k = 0; k < values.size(); ++k, ++place) {
      if (k > 0 && !pass_delimiter()) return false;
      for (; !places.empty() && place < places[k]; ++place) {
        at_ = std::find(at_, end_, delimiter_);
        if (!pass_delimiter()) return false;
      }
      if (!read(values[k])) return false;
    }
    return at_ == end_ || (!places.empty() && *at_ == delimiter_);
  }

 private:
  // A point would group thousands here, which is not plain.
  std::string_view with_points(std::string_view row) {
    copy_ = row;
    for (char& c : copy_) c = c == '.' ? '_' : c;
    if (delimiter_ == ',') return copy_;
    for (char& c : copy_) c = c == ',' ? '.' : c;
    return copy_;
  }

  void pass_blanks() {
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\n' || (*at_ == '\t' && delimiter_ != '\t'))) {
      ++at_;
    }
  }

  // After `read`, which has passed any blanks.
  bool pass_delimiter() {
    if (delimiter_ == ' ') return at_[-1] == ' ' || at_[-1] == '\t';
    if (at_ == end_) return !missing_.empty();
    if (*at_ != delimiter_) return false;
    ++at_;
    return true;
  }

  bool read(double& value) {
    pass_blanks();
    // Signs come in no order, so a branch on them would be mispredicted half of the time.
    const int minus = at_ != end_ ? static_cast<int>(*at_ == '-') : 0;
    const char* const digits = at_ + minus + (at_ != end_ && *at_ == '+' ? 1 : 0);
    const auto [next, error] = std::from_chars(digits, end_, value);
    if (error != std::errc() || *digits == '-') return read_missing(value);
    value *= 1 - 2 * minus;
    if (next[-1] == ')' || next - at_ > longest_number) return false;
    at_ = next;
    pass_blanks();
    return true;
  }

  bool read_missing(double& value) {
    const char* const start = std::exchange(at_, std::find(at_, end_, delimiter_));
    const auto same = [](char c, char lower) {
      return (c >= 'A' && c <= 'Z' ? c + 32 : c) == lower;
    };
    value = NAN;
    return std::ranges::any_of(missing_, [&](const std::string& word) {
      return std::equal(start, at_, word.begin(), word.end(), same);
    });
  }

  char delimiter_;
  char decimal_;
  std::span<const std::string> missing_;
  std::string copy_;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
};

Index bytes_in(const Lines& lines) {
  Index total = 0;
  for (const Lines::Line& line : lines.all()) total += line.text.size();
  return total;
}

std::optional<Array> parse_rows(const Lines& rows, std::optional<char> delimiter, char decimal,
                                Index width, const std::vector<Index>& places,
                                const std::vector<std::string>& missing) {
  if (!places.empty() && (places.size() != width || delimiter == ' ')) return std::nullopt;
  // Every cell takes a byte, so a wide first row cannot ask for more memory than the text has.
  if (width == 0 || (places.empty() && width * rows.all().size() > bytes_in(rows)))
    return std::nullopt;
  const Tensor table(rows.all().size(), width);
  RowParser parser(delimiter.value_or(rows.delimiter()), decimal, missing);
  bool plain = true;
  Index start = 0;
  rows.for_each([&](const Lines::Line& row) {
    plain = plain && parser.parse(row.text, places, table.view().subspan(start, width));
    start += width;
  });
  return plain ? std::optional(table.result()) : std::nullopt;
}

// As Python's repr, in a fifth of its time; but NaN is blank.
nb::str format_number(double value) {
  if (std::isnan(value)) return nb::str("");
  std::array<char, 32> room{};
  const double size = std::abs(value);
  const bool fixed = size == 0 || (size >= 1e-4 && size < 1e16);
  const auto form = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  char* end = std::to_chars(room.data(), room.data() + room.size(), value, form).ptr;
  if (fixed && value == std::trunc(value)) end = std::copy_n(".0", 2, end);
  return nb::str(room.data(), static_cast<Index>(end - room.data()));
}

nb::typed<nb::list, nb::str> format_numbers(const Vector& values) {
  nb::typed<nb::list, nb::str> texts;
  for (const double value : values) texts.append(format_number(value));
  return texts;
}

Index place_in(const Lines& lines, std::ptrdiff_t k) {
  const std::ptrdiff_t size = std::ssize(lines.all());
  if (k < -size || k >= size) throw nb::index_error();
  return static_cast<Index>(k < 0 ? k + size : k);
}

Lines slice_of(const Lines& lines, const nb::slice& slice) {
  const auto [start, stop, step, size] = slice.compute(lines.all().size());
  if (step != 1) throw InvalidArgument("a slice of lines cannot have a step");
  return lines.slice({static_cast<Index>(start), size});
}

void bind_lines(const nb::module_& module) {
  using Iterator = nb::typed<nb::iterator, nb::str>;
  nb::class_<Lines>(module, "Lines")
      .def(nb::init<const Strings&, const std::vector<Index>&>(), "texts"_a,
           "numbers"_a = std::vector<Index>())
      .def_static("cut", &Lines::cut)
      .def("__len__", [](const Lines& lines) { return lines.all().size(); })
      .def("__getitem__",
           [](const Lines& lines, std::ptrdiff_t k) { return lines.text(place_in(lines, k)); })
      .def("__getitem__", &slice_of)
      .def("__iter__",
           [](nb::handle self) { return nb::steal<Iterator>(PySeqIter_New(self.ptr())); })
      .def("number", [](const Lines& lines,
                        std::ptrdiff_t k) { return lines.all()[place_in(lines, k)].number; })
      .def("without_idle_quotes", &Lines::without_idle_quotes)
      .def("has", &Lines::has)
      .def("rows", &Lines::rows)
      .def("without_first_cell", &Lines::without_first_cell)
      .def("widths", &Lines::widths)
      .def("columns", &Lines::columns);
}

}  // namespace

void bind_tables(nb::module_& module) {
  bind_lines(module);
  module.def("format_numbers", &format_numbers);
  module.attr("SEPARATOR") = Lines::separator;
  module.attr("LONGEST_NUMBER") = longest_number;
  module.def("parse_rows", &parse_rows, "rows"_a, "delimiter"_a.none(), "decimal"_a, "width"_a,
             "places"_a, "missing"_a);
}

}  // namespace poise::python
