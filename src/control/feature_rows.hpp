#pragma once

#include "control/row_kernels.hpp"

namespace poise {

/// The features of many states, without their zeros.
class FeatureRows final {
 public:
  explicit FeatureRows(Index columns) : columns_(columns) {}
  /// Refuses a matrix that has not one row for each of `states`, or is not finite.
  FeatureRows(const Matrix& matrix, Index states);

  [[nodiscard]] Index rows() const { return starts_.size() - 1; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] In values() const { return values_; }
  [[nodiscard]] ChosenRows choose(std::span<const Index> rows) const {
    return {{starts_, indices_, values_}, rows, columns_};
  }

  /// Calls `body(column, value)` on a row's entries.
  template <class Body>
  void for_each_entry(Index row, const Body& body) const {
    const auto end = static_cast<Index>(starts_[row + 1]);
    for (auto p = static_cast<Index>(starts_[row]); p < end; ++p) {
      body(static_cast<Index>(indices_[p]), values_[p]);
    }
  }

  void append(In row);
  void truncate(Index rows);
  /// Writes a row with its zeros.
  void read(Index row, Out out) const;
  /// Divides each row that is not all zeros by its sum.
  void normalize();

 private:
  Index columns_;
  std::vector<std::int64_t> starts_{0};
  std::vector<std::int32_t> indices_;
  Vector values_;
  std::vector<std::int32_t> places_;
};

}  // namespace poise
