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

struct Spectrum {
  /// Eigenvalues reach at least this far.
  Interval found;
  /// An estimate of how much farther each end lies; 0 if it was found.
  Interval doubt = {0, 0};

  [[nodiscard]] double least() const { return found.lower - doubt.lower; }
  [[nodiscard]] double greatest() const { return found.upper + doubt.upper; }
};

/// The least and the greatest eigenvalue, to about 1e-13 of the larger in size. An end that is not
/// needed may lie inside the spectrum.
///
/// Up to 100 coordinates the matrix is formed and decomposed. Above that it is Lanczos's method,
/// run until the ends stop moving, which may take eigenvalues within 1e-8 for one. If the ends are
/// too crowded for that, up to 4,000 coordinates are decomposed after all. Past those it stops
/// after 400 products or more, and an end's doubt is twice what it still moved in the last third,
/// which errs on the safe side but proves nothing.
Spectrum extreme_eigenvalues(const SymmetricMap& map, const Wanted& wanted = {});

}  // namespace poise
