#include "geometry/row_basis.hpp"

#include <cmath>

#include "core/vectors.hpp"

namespace poise {
namespace {

// Rotates two rows in their plane, so that `cleared` becomes 0 at `at`.
void rotate(Out kept, Out cleared, Index at) {
  if (cleared[at] == 0) return;
  const double length = std::hypot(kept[at], cleared[at]);
  const double cosine = kept[at] / length;
  const double sine = cleared[at] / length;
  for (Index j = 0; j < kept.size(); ++j) {
    const double turned = cosine * kept[j] + sine * cleared[j];
    cleared[j] = cosine * cleared[j] - sine * kept[j];
    kept[j] = turned;
  }
  cleared[at] = 0;
}

}  // namespace

RowBasis::RowBasis(Index dim, Index most) : dim_(dim), stride_(dim + most), scratch_(stride_) {
  rows_.reserve((most + 1) * stride_);
}

double RowBasis::split(Out vector, Out along) {
  const Out more(scratch_.data() + dim_, size_);
  fill(along, 0);
  double length = norm(vector);
  // After a pass that cancels much, a second restores the right angles.
  for (int pass = 0; pass < 2; ++pass) {
    kernels<ProductKernels>().dot_rows(q(), 0, vector.data(), more.data(), nullptr);
    subtract(more, vector);
    add_scaled(along, 1, more, along);
    const double before = length;
    length = norm(vector);
    if (length > 0.7 * before) break;
  }
  return length;
}

void RowBasis::subtract(In along, Out vector) {
  kernels<ProductKernels>().add_rows(q(), 0, along.data(), scratch_.data(), nullptr);
  add_scaled(vector, -1, scratch_, vector);
}

void RowBasis::to_weights(Out along) const {
  for (Index i = size_; i-- > 0;) {
    along[i] = (along[i] - dot(r(i).subspan(i + 1), along.subspan(i + 1))) / r(i)[i];
  }
}

void RowBasis::from_products(Out products) const {
  for (Index i = 0; i < size_; ++i) {
    products[i] /= r(i)[i];
    const Out later = products.subspan(i + 1);
    add_scaled(later, -products[i], r(i).subspan(i + 1), later);
  }
}

Out RowBasis::spare_row() {
  rows_.resize(size_ * stride_);
  rows_.resize((size_ + 1) * stride_);
  return row(size_);
}

void RowBasis::add_member(In rest, In along) {
  const double length = norm(rest);
  scale(1 / length, rest, spare_row());
  ++size_;
  for (Index i = 0; i < size_; ++i) row(i).back() = i < along.size() ? along[i] : length;
}

void RowBasis::remove_member(Index member) {
  for (Index i = 0; i < size_; ++i) {
    const Out from = row(i).subspan(dim_ + member);
    std::shift_left(from.begin(), from.end(), 1);
  }
  --size_;
  for (Index i = member; i < size_; ++i) rotate(row(i), row(i + 1), dim_ + i);
}

void RowBasis::add_coordinate(Index j, In column) {
  const Out spare = spare_row();
  spare[j] = 1;
  copy(column, spare.subspan(dim_));
  for (Index i = 0; i < size_; ++i) rotate(row(i), spare, dim_ + i);
}

void RowBasis::remove_coordinate(Index j, In rest) {
  const Out spare = spare_row();
  scale(1 / norm(rest), rest, spare);
  for (Index i = size_; i-- > 0;) rotate(spare, row(i), j);
}

}  // namespace poise
