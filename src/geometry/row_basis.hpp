// A QR factorisation that follows an active set.
#pragma once

#include "core/product_kernels.hpp"

namespace poise {

/// Writes some independent rows, the *members*, as R' Q: Q has orthonormal rows and R is upper
/// triangular. A member or a coordinate comes or goes in time proportional to the size of Q, by
/// the updates of Daniel, Gragg, Kaufman and Stewart. A coordinate that is gone is 0 in all of Q.
class RowBasis final {
 public:
  /// For up to `most` members with `dim` coordinates.
  RowBasis(Index dim, Index most);

  /// Takes from `vector` its part in the members' span, which is Q' `along`. Returns the length of
  /// the rest.
  double split(Out vector, Out along);
  /// vector -= Q' along.
  void subtract(In along, Out vector);

  /// Replaces `along` by the members' weights in Q' along.
  void to_weights(Out along) const;
  /// Replaces a number for each member by the `along` whose Q' along has those products with them.
  void from_products(Out products) const;

  /// Takes what `split` made of a new last member.
  void add_member(In rest, In along);
  void remove_member(Index member);
  /// `column` has the members' entries at `j`.
  void add_coordinate(Index j, In column);
  /// Takes the rest that `split` left of the unit vector `j`. It must not be 0.
  void remove_coordinate(Index j, In rest);

 private:
  [[nodiscard]] Block<const double> q() const { return {rows_.data(), size_, dim_, stride_}; }
  /// Row `i` of Q, and then of R.
  [[nodiscard]] Out row(Index i) { return {rows_.data() + i * stride_, dim_ + size_}; }
  [[nodiscard]] In r(Index i) const { return {rows_.data() + i * stride_ + dim_, size_}; }
  /// Clears the row after the last, and returns it.
  Out spare_row();

  Index dim_;
  Index stride_;
  Index size_ = 0;
  Vector rows_;
  Vector scratch_;
};

}  // namespace poise
