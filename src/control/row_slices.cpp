#include "control/row_kernels.hpp"

namespace poise {

RowSlices slices_of(const Matrix& matrix, Index group) {
  RowSlices slices;
  slices.columns.reserve(2 * matrix.values().size());
  slices.values.reserve(slices.columns.capacity());
  for (Index first = 0; first < matrix.rows(); first += group) {
    for (Index a = 0; a < group; a += 4) {
      const Index start = slices.values.size();
      const Index count = std::min<Index>(4, group - a);
      Index end = start;
      for (Index k = 0; k < count; ++k) {
        end = std::max(end, start + 4 * matrix.line(first + a + k).size());
      }
      slices.columns.resize(end);
      slices.values.resize(end);
      slices.ends.push_back(end);
      for (Index k = 0; k < count; ++k) {
        const In line = matrix.line(first + a + k);
        const auto positions = matrix.positions(first + a + k);
        for (Index p = 0; p < line.size(); ++p) {
          slices.columns[start + 4 * p + k] = static_cast<std::uint32_t>(positions[p]);
          slices.values[start + 4 * p + k] = line[p];
        }
      }
    }
  }
  return slices;
}

}  // namespace poise
