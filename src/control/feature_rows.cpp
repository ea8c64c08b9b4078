#include "control/feature_rows.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

Matrix by_sparse_rows(const Matrix& matrix) {
  const Matrix sparse = matrix.to_sparse();
  std::vector<Entry> entries;
  entries.reserve(sparse.values().size());
  for (Index j = 0; j < sparse.columns(); ++j) {
    for (Index p = 0; p < sparse.line(j).size(); ++p) {
      entries.push_back({static_cast<Index>(sparse.positions(j)[p]), j, sparse.line(j)[p]});
    }
  }
  return Matrix::sparse({sparse.rows(), sparse.columns()}, entries);
}

}  // namespace

FeatureRows::FeatureRows(const Matrix& matrix, Index states) : columns_(matrix.columns()) {
  if (matrix.rows() != states || columns_ == 0) {
    refuse("the features form ", matrix.rows(), " rows of ", columns_, "; give a row of at least ",
           "one for each of the ", states, " states");
  }
  const Matrix by_rows = matrix.order() == Order::row_major ? matrix : by_sparse_rows(matrix);
  for (Index i = 0; i < states; ++i) {
    if (i % 1024 == 1023) heed_interrupt();
    const In row = by_rows.line(i);
    if (!(dot(row, row) < 1e290)) {
      refuse("the features of state ", i, " are not finite, or too large to square; bound them");
    }
    if (!by_rows.is_sparse()) {
      append(row);
      continue;
    }
    indices_.insert(indices_.end(), by_rows.positions(i).begin(), by_rows.positions(i).end());
    values_.insert(values_.end(), row.begin(), row.end());
    starts_.push_back(static_cast<std::int64_t>(values_.size()));
  }
}

void FeatureRows::append(In row) {
  places_.resize(columns_);
  const Index count = kernels<RowKernels>().find_nonzeros(row.first(columns_), places_.data());
  for (const std::int32_t place : std::span(places_).first(count)) {
    indices_.push_back(place);
    values_.push_back(row[static_cast<Index>(place)]);
  }
  starts_.push_back(static_cast<std::int64_t>(values_.size()));
}

void FeatureRows::truncate(Index rows) {
  starts_.resize(rows + 1);
  indices_.resize(static_cast<Index>(starts_.back()));
  values_.resize(indices_.size());
}

void FeatureRows::read(Index row, Out out) const {
  fill(out, 0);
  for_each_entry(row, [&](Index j, double value) { out[j] = value; });
}

void FeatureRows::normalize() {
  for (Index i = 0; i < rows(); ++i) {
    const Out row(values_.data() + starts_[i], values_.data() + starts_[i + 1]);
    const double total = sum(row);
    for (double& value : row) value = total > 0 ? value / total : 0;
  }
}

}  // namespace poise
