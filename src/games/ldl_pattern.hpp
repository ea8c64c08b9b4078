#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "poise/core/types.hpp"

namespace poise {

/// Where the factor L of a sparse symmetric matrix has entries. Its columns are grouped into
/// *panels*: neighbours whose patterns are so alike that they can be stored, and worked on, as one
/// dense block.
class LdlPattern final {
 public:
  using Number = std::uint32_t;
  static constexpr Number none = UINT32_MAX;

  /// An entry off the diagonal, and its mirror image.
  struct Coupling {
    Number row;
    Number column;
    double value;
  };

  /// Unknown i is eliminated in the place `places[i]`, or in one that gives the same fill.
  LdlPattern(std::vector<Number> places, std::vector<Coupling> couplings);

  /// Does a short piece of the analysis. Returns whether it is complete.
  bool analyse();

  /// The stored entries of L so far, and the multiplications that they take to compute.
  [[nodiscard]] Index entries() const { return entries_; }
  [[nodiscard]] double multiplications() const { return multiplications_; }

  // The rest needs the complete analysis, and numbers the unknowns by their places.

  [[nodiscard]] std::span<const Number> places() const { return places_; }
  /// The matrix's own entries below the diagonal.
  [[nodiscard]] std::span<const Coupling> column(Index j) const {
    return std::span(couplings_)
        .subspan(column_starts_[j], column_starts_[j + 1] - column_starts_[j]);
  }

  /// Each panel comes straight after those on which it depends.
  [[nodiscard]] Index panels() const { return widths_.size(); }
  [[nodiscard]] Index width(Index panel) const { return widths_[panel]; }
  /// In increasing order, starting with its own columns.
  [[nodiscard]] std::span<const Number> rows(Index panel) const {
    return std::span(rows_).subspan(row_starts_[panel],
                                    row_starts_[panel + 1] - row_starts_[panel]);
  }

 private:
  enum class Stage : std::uint8_t { number, order, sort, fill };

  /// Renumbers the couplings, and groups them by `key`, which is the row or the column.
  void arrange(std::span<const Number> numbers, Number Coupling::* key);
  [[nodiscard]] std::vector<Number> postorder() const;
  void add_column();
  void close_panel();

  std::vector<Number> places_;
  std::vector<Coupling> couplings_;
  std::vector<Index> column_starts_;
  Stage stage_ = Stage::number;

  std::vector<Number> widths_;
  std::vector<Index> row_starts_{0};
  std::vector<Number> rows_;
  Index entries_ = 0;
  double multiplications_ = 0;

  // The open panel has the columns before `next_`, and the rows `below_` them.
  Number next_ = 0;
  Number open_width_ = 0;
  Index open_zeros_ = 0;
  std::vector<Number> below_;
  // A closed panel waits on the list of the first row below it.
  std::vector<Number> first_waiting_;
  std::vector<Number> next_waiting_;
  std::vector<Number> seen_by_;
  std::vector<Number> own_;
  std::vector<Number> joined_;
};

}  // namespace poise
