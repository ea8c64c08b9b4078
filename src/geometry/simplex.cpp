#include "poise/geometry/simplex.hpp"

#include <cmath>
#include <numbers>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "geometry/simplex_kernels.hpp"

namespace poise {

Simplex::Simplex(Index n, double total) : n_(n), total_(total) {
  if (n == 0) refuse("Simplex has n = 0; it needs at least one coordinate");
  check_positive(total, "Simplex's total");
}

double Simplex::violation(In x) const {
  return std::max(-survey(x).least, std::abs(sum(x) - total_)) / total_;
}

void Simplex::project(In point, Out nearest) const {
  kernels<SimplexKernels>().project(point, total_, nearest, /*threads=*/1);
}

double Simplex::project_weighted(In point, In weights, Out nearest) const {
  return kernels<SimplexKernels>().project_weighted(point, weights, total_, nearest);
}

std::optional<double> Simplex::linear_min(In g, Out y) const {
  if (!all_finite(g)) return std::nullopt;
  const Index best = argmin(g);
  fill(y, 0);
  y[best] = total_;
  return total_ * g[best];
}

double Simplex::diameter() const { return n_ == 1 ? 0 : std::numbers::sqrt2 * total_; }

Vector Simplex::center() const { return Vector(n_, total_ / static_cast<double>(n_)); }

}  // namespace poise
