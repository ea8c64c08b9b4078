#include "control/objective.hpp"

#include <cmath>

namespace poise {

Vector Objective::curvature() const {
  Vector matrix = products();
  const Index n = side_of(matrix);
  const double bend = most_bend();
  for (Index j = 0; j < n; ++j) {
    for (Index l = 0; l < n; ++l) matrix[j * n + l] = bend * matrix[j * n + l] + ridge_(j, l);
  }
  return matrix;
}

Vector Objective::feature_sizes() const {
  const Vector matrix = curvature();
  Vector sizes(side_of(matrix));
  for (Index j = 0; j < sizes.size(); ++j) {
    sizes[j] = std::sqrt(matrix[j * (sizes.size() + 1)]) / score_size();
  }
  return sizes;
}

}  // namespace poise
