#pragma once

#include <functional>

#include "poise/core/types.hpp"

namespace poise {

/// A symmetric matrix, known by its products.
struct SymmetricMap {
  Index n = 0;
  /// How many stored entries a product reads.
  Index entries = 0;
  std::function<void(In v, Out out)> apply;
};

/// Which ends of a spectrum the caller needs.
struct Wanted {
  bool least = true;
  bool greatest = true;
  /// Once an eigenvalue below this is found, neither end is needed any more.
  double floor = -infinity;
};

/// The least and the greatest eigenvalue, to about 1e-13 of the larger in size. An end that is not
/// needed may lie inside the spectrum.
///
/// Up to 500 coordinates the matrix is formed and decomposed. Above that it is Lanczos's method,
/// run until the ends stop moving. If they are too crowded for that, up to 4,000 coordinates are
/// decomposed after all. Past those, each end is moved outwards by twice what it still moved in the
/// last third of some 12,000 products, which errs on the safe side but proves nothing.
Interval extreme_eigenvalues(const SymmetricMap& map, const Wanted& wanted = {});

}  // namespace poise
