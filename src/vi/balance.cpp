#include "vi/balance.hpp"

#include <cmath>

#include "core/vectors.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

constexpr double widest = 1e12;

// Calls visit(position, value) for what is stored of line k.
template <class Visit>
void along_line(const Matrix& matrix, Index k, const Visit& visit) {
  const In line = matrix.line(k);
  if (matrix.is_sparse()) {
    const double* entry = line.data();
    for (const Index position : matrix.positions(k)) visit(position, *entry++);
  } else {
    for (Index position = 0; position < line.size(); ++position) visit(position, line[position]);
  }
  if (k % 1024 == 1023) heed_interrupt();
}

// Whether no size but 0 is more than `ratio` below the largest.
bool are_even(In sizes, double ratio) {
  const double least = survey(sizes).most / ratio;
  return std::ranges::all_of(sizes, [&](double size) { return size == 0 || size >= least; });
}

// Takes each size halfway to the largest, since the scales of the lines across do the rest.
void raise_small(In sizes, Out scales) {
  const double most = survey(sizes).most;
  for (Index i = 0; i < scales.size(); ++i) {
    if (sizes[i] > 0) scales[i] *= std::sqrt(most / sizes[i]);
  }
  const double least = survey(scales).least;
  for (double& scale : scales) scale = std::min(widest, scale / least);
}

// Whether, in a sample of lines, a pair of entries outweighs its diagonal as no monotone one can.
bool is_plainly_not_monotone(const Matrix& matrix) {
  const Matrix by_lines = matrix.order() == Order::row_major ? matrix : matrix.transposed();
  bool found = false;
  for (Index i = 0; i < matrix.lines() && !found; i += 1 + matrix.lines() / 64) {
    const double own = std::sqrt(std::abs(by_lines(i, i)));
    along_line(matrix, i, [&](Index j, double entry) {
      const double mirrored = by_lines(j, i);
      const double allowed = 4 * own * std::sqrt(std::abs(by_lines(j, j))) + std::abs(entry) / 4;
      found = found || std::abs(entry + mirrored) > allowed;
    });
  }
  return found;
}

// Evens out the largest entry of each row and its column.
Vector balance_symmetrically(const Matrix& matrix) {
  Vector scales(matrix.rows(), 1);
  Vector largest(matrix.rows());
  for (Index pass = 0; pass < 8; ++pass) {
    fill(largest, 0);
    for (Index i = 0; i < matrix.lines(); ++i) {
      double own = 0;
      along_line(matrix, i, [&](Index j, double entry) {
        const double size = std::abs(entry) * scales[i] * scales[j];
        own = std::max(own, size);
        largest[j] = std::max(largest[j], size);
      });
      largest[i] = std::max(largest[i], own);
    }
    if (are_even(largest, 2)) break;
    raise_small(largest, scales);
    if (are_even(largest, 4)) break;  // each pass takes the root of the spread
  }
  return scales;
}

}  // namespace

Scales balance_lines(const Matrix& matrix) {
  const Index n = matrix.rows();
  const Survey entries = survey(matrix.values());
  const double unit = 1 / std::max({entries.most, -entries.least, 1e-300});
  Vector along(n, 1);
  Vector across(n, 1);
  Vector lengths_along(n);
  Vector lengths_across(n);
  for (Index pass = 0; pass < 40; ++pass) {
    fill(lengths_across, 0);
    for (Index i = 0; i < n; ++i) {
      double squares = 0;
      along_line(matrix, i, [&](Index j, double entry) {
        const double size = unit * entry * along[i] * across[j];
        squares += size * size;
        lengths_across[j] += size * size;
      });
      lengths_along[i] = std::sqrt(squares);
    }
    for (double& length : lengths_across) length = std::sqrt(length);
    if (are_even(lengths_along, 1.2) && are_even(lengths_across, 1.2)) break;
    raise_small(lengths_along, along);
    raise_small(lengths_across, across);
  }
  if (matrix.order() == Order::column_major) std::swap(along, across);
  return {std::move(along), std::move(across)};
}

std::optional<Scales> balance_operator(const Matrix& matrix) {
  Scales scales;
  if (is_plainly_not_monotone(matrix)) {
    scales = balance_lines(matrix);
  } else {
    scales.rows = scales.columns = balance_symmetrically(matrix);
  }
  if (survey(scales.rows).most == 1 && survey(scales.columns).most == 1) return std::nullopt;
  return scales;
}

}  // namespace poise
