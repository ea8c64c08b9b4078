#pragma once

#include <algorithm>

#include "control/row_kernels.hpp"

namespace poise {

/// Lays out a matrix of so many `rows`, padded to a multiple of 4. `each(put)` calls
/// `put(row, column, value)` for every entry, and is itself called twice.
template <class Each>
RowSlices slices_of(Index rows, const Each& each) {
  std::vector<Index> next(padded(rows));
  each([&](Index row, Index /*column*/, double /*value*/) { ++next[row]; });
  RowSlices slices;
  slices.ends.reserve(next.size() / 4);
  Index end = 0;
  for (Index first = 0; first < next.size(); first += 4) {
    const Index longest = std::ranges::max(std::span(next).subspan(first, 4));
    for (Index k = 0; k < 4; ++k) next[first + k] = end + k;
    slices.ends.push_back(end += 4 * longest);
  }
  slices.columns.resize(end);
  slices.values.resize(end);
  each([&](Index row, Index column, double value) {
    slices.columns[next[row]] = static_cast<std::uint32_t>(column);
    slices.values[next[row]] = value;
    next[row] += 4;
  });
  return slices;
}

}  // namespace poise
