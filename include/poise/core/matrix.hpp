#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>

#include "poise/core/types.hpp"

namespace poise {

/// Whether a matrix's *lines*, the runs that lie together in memory, are its rows or its columns.
enum class Order : std::uint8_t { row_major, column_major };

struct Shape {
  Index rows = 0;
  Index columns = 0;
};

/// Compressed rows or columns: line k holds `values[p]` at position `indices[p]` for p in
/// [starts[k], starts[k + 1]), in increasing order of position.
struct SparseView {
  std::span<const std::int64_t> starts;
  std::span<const std::int32_t> indices;
  In values;
};

/// The same, owned.
struct SparseStorage {
  std::vector<std::int64_t> starts;
  std::vector<std::int32_t> indices;
  Vector values;
};

/// One entry of a sparse matrix.
struct Entry {
  Index row = 0;
  Index column = 0;
  double value = 0;
};

struct ProductOptions {
  /// Subtracted from every entry before it is multiplied, so that a dense matrix loses no digits
  /// to a common offset.
  double shift = 0;
  /// If not empty, receives |A - shift| |v|, which bounds the product's rounding error.
  Out magnitude = {};
  int threads = 1;
};

/// An immutable dense or sparse matrix of doubles. Copies share their storage.
class Matrix final {
 public:
  /// Dense, row by row: `Matrix{{1, 2}, {3, 4}}`.
  Matrix(std::initializer_list<std::initializer_list<double>> rows);

  static Matrix dense(Shape shape, Vector values, Order order = Order::row_major);
  /// Entries may come in any order; repeated ones add up.
  static Matrix sparse(Shape shape, std::span<const Entry> entries);
  static Matrix compressed(Shape shape, SparseStorage storage, Order order = Order::row_major);

  /// Borrows the caller's memory, which must not change while the matrix is in use. The matrix
  /// keeps `owner` alive.
  static Matrix view(Shape shape, In values, Order order = Order::row_major,
                     std::shared_ptr<const void> owner = {});
  static Matrix view(Shape shape, SparseView storage, Order order = Order::row_major,
                     std::shared_ptr<const void> owner = {});

  [[nodiscard]] Index rows() const { return shape_.rows; }
  [[nodiscard]] Index columns() const { return shape_.columns; }
  [[nodiscard]] Order order() const { return order_; }
  [[nodiscard]] bool is_sparse() const { return !storage_.starts.empty(); }
  [[nodiscard]] double operator()(Index row, Index column) const;

  /// A `Digest` of the shape and the storage.
  [[nodiscard]] std::uint64_t fingerprint() const;

  /// Shares the storage.
  [[nodiscard]] Matrix transposed() const;
  [[nodiscard]] Matrix to_dense() const;
  [[nodiscard]] Matrix to_sparse() const;

  /// out = (A - shift) v. A zero in `v` saves the work on its column where the layout allows.
  void multiply(In v, Out out, const ProductOptions& options = {}) const;

  /// Copies the entries at the given distinct rows and columns to `out`, whose rows start `stride`
  /// apart.
  void gather(std::span<const Index> rows, std::span<const Index> columns, double* out,
              Index stride, int threads = 1) const;

  /// The storage, line by line. `line` gives what is stored, and `positions` where a sparse line
  /// has it.
  [[nodiscard]] Index lines() const { return order_ == Order::row_major ? rows() : columns(); }
  [[nodiscard]] Index length() const { return order_ == Order::row_major ? columns() : rows(); }
  [[nodiscard]] In values() const { return storage_.values; }
  [[nodiscard]] In line(Index k) const { return extent(k).of(storage_.values); }
  [[nodiscard]] std::span<const std::int32_t> positions(Index k) const {
    return extent(k).of(storage_.indices);
  }

 private:
  Matrix(Shape shape, SparseView storage, Order order, std::shared_ptr<const void> owner)
      : shape_(shape), storage_(storage), order_(order), owner_(std::move(owner)) {}

  [[nodiscard]] Range extent(Index k) const {
    if (!is_sparse()) return {k * length(), length()};
    return {static_cast<Index>(storage_.starts[k]),
            static_cast<Index>(storage_.starts[k + 1] - storage_.starts[k])};
  }

  Shape shape_;
  SparseView storage_;
  Order order_;
  std::shared_ptr<const void> owner_;
};

}  // namespace poise
