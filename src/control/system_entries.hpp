#pragma once

#include "control/dense.hpp"
#include "poise/core/matrix.hpp"

namespace poise {

/// The terms of a `LinearQuadratic`, row by row.
struct SystemEntries {
  Index states = 0;
  Index inputs = 0;
  Index horizon = 0;
  Vector a = {};
  Vector b = {};
  Vector q = {};
  Vector r = {};
  Vector noise = {};
  Vector start = {};
  /// Whatever the gain, the closed loop is 0 further than this below its diagonal.
  Index band = unbanded;
};

/// The entries, row by row. Refuses a matrix of another shape, or one that is not finite.
Vector dense_entries(const Matrix& matrix, Shape shape, const char* name);

}  // namespace poise
