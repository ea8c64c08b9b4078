// The inner loop of the reader of tables: rows of plain numbers into an array.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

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
    for (char& c : copy_) {
      if (c == '.') c = '_';
      if (c == ',') c = '.';
    }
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

bool parse_rows(const nb::typed<nb::list, nb::str>& rows, char delimiter, char decimal,
                const std::vector<Index>& places, const std::vector<std::string>& missing,
                const ArrayLike& matrix) {
  const Tensor table(matrix, "the matrix");
  const Index width = table.view().size() / std::max<Index>(rows.size(), 1);
  if (!places.empty() && (places.size() != width || delimiter == ' ')) return false;
  RowParser parser(delimiter, decimal, missing);
  for (Index k = 0; k < rows.size(); ++k) {
    if (k % 64 == 0 && PyErr_CheckSignals() != 0) throw nb::python_error();
    std::string_view row;
    if (!nb::try_cast(rows[k], row)) return false;
    if (!parser.parse(row, places, table.view().subspan(k * width, width))) return false;
  }
  return true;
}

}  // namespace

void bind_tables(nb::module_& module) {
  module.attr("LONGEST_NUMBER") = longest_number;
  module.def("parse_rows", &parse_rows);
}

}  // namespace poise::python
