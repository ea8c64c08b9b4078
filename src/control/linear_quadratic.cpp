#include "poise/control/linear_quadratic.hpp"

#include <cmath>

#include "control/covariances.hpp"
#include "core/check.hpp"
#include "core/cholesky_factor.hpp"
#include "core/vectors.hpp"
#include "poise/core/digest.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

CholeskyFactor shifted(In matrix, Index n, double shift) {
  CholeskyFactor factor;
  factor.assign(matrix, n);
  for (Index i = 0; i < n; ++i) factor(i, i) += shift;
  return factor;
}

Vector semidefinite(const std::optional<Matrix>& given, Index n, const char* name) {
  if (!given) return identity_matrix(n);
  Vector entries = dense_entries(*given, {n, n}, name);
  const double rounding = 1e-7 * norm(entries) + 1e-300;
  const Vector turned = transpose_of(entries, n);
  if (std::sqrt(squared_distance(entries, turned)) > rounding ||
      !shifted(entries, n, rounding).factor()) {
    refuse(name, " must be symmetric and positive semidefinite");
  }
  add_scaled(entries, 1, turned, entries);
  scale(0.5, entries, entries);
  return entries;
}

// The sum of M'^k `stage` M^k over all k, by doubling; empty if it does not settle.
std::optional<Vector> cost_for_ever(Vector stage, Vector loop, Index n) {
  for (int doubling = 0; doubling < 50 && all_finite(stage); ++doubling) {
    heed_interrupt();
    if (norm(loop) < 1e-9) return stage;
    add_product(1, loop, product_of(stage, loop, n), n, stage, true);
    loop = product_of(loop, loop, n);
  }
  return std::nullopt;
}

}  // namespace

Vector dense_entries(const Matrix& matrix, Shape shape, const char* name) {
  if (matrix.rows() != shape.rows || matrix.columns() != shape.columns) {
    refuse(name, " is ", matrix.rows(), " x ", matrix.columns(), "; it must be ", shape.rows, " x ",
           shape.columns);
  }
  Vector entries(shape.rows * shape.columns);
  if (!matrix.is_sparse() && matrix.order() == Order::row_major) {
    copy(matrix.values(), entries);
  } else {
    for (Index k = 0; k < entries.size(); ++k)
      entries[k] = matrix(k / shape.columns, k % shape.columns);
  }
  check_vector(entries, entries.size(), name);
  return entries;
}

LinearQuadratic::LinearQuadratic(const LinearQuadraticTerms& terms) {
  const Index n = terms.a.rows();
  const Index m = terms.b.columns();
  if (std::min(n, m) == 0 || std::max(n, m) > most_system_states) {
    refuse("the system has ", n, " states and ", m, " inputs; each must lie between 1 and ",
           most_system_states);
  }
  if (terms.horizon == 0) refuse("horizon is 0; an episode needs at least one step");
  SystemEntries entries{n, m, terms.horizon};
  entries.a = dense_entries(terms.a, {n, n}, "A");
  entries.b = dense_entries(terms.b, {n, m}, "B");
  entries.q = semidefinite(terms.q, n, "Q");
  entries.r = semidefinite(terms.r, m, "R");
  entries.noise = semidefinite(terms.noise, n, "the covariance of the noise");
  entries.start = semidefinite(terms.start, n, "the covariance of the start");
  entries_ = std::make_shared<SystemEntries>(std::move(entries));
}

Index LinearQuadratic::states() const { return entries_->states; }
Index LinearQuadratic::inputs() const { return entries_->inputs; }
Index LinearQuadratic::horizon() const { return entries_->horizon; }

// Riccati's recursion, in the form P = Q + K'RK + M'PM with M = A - BK, which stays semidefinite.
Matrix LinearQuadratic::optimal_gain() const {
  const auto& [n, m, steps, a, b, q, r, noise, start, band] = *entries_;
  Vector p = q;
  Index next_leap = 64;
  const Index most_sweeps = std::clamp<Index>(40'000'000'000 / (n * n * n), 20'000, 1'000'000);
  double least_change = infinity;
  Index least_at = 0;
  for (Index sweep = 0; sweep < most_sweeps && all_finite(p); ++sweep) {
    heed_interrupt();
    const Vector pb = product_of(p, b, m);
    Vector curvature = r;
    add_product(1, b, pb, m, curvature, true);
    CholeskyFactor factor = shifted(curvature, m, 0);
    factor.factor();
    Vector gain = product_of(pb, a, n, true);
    solve_columns(factor, gain, n);

    Vector loop = a;
    add_product(-1, b, gain, n, loop);
    Vector next = q;
    add_product(1, gain, product_of(r, gain, n), n, next, true);
    // Under weak control the recursion crawls, so it leaps to what the gain costs for ever (Hewer).
    std::optional<Vector> leap = sweep >= next_leap ? cost_for_ever(next, loop, n) : std::nullopt;
    if (leap) {
      next = std::move(*leap);
    } else {
      if (sweep >= next_leap) next_leap = 2 * sweep;
      add_product(1, loop, product_of(p, loop, n), n, next, true);
    }
    add_scaled(p, -1, next, p);
    const double change = norm(p) / (norm(next) + 1e-300);
    if (change < least_change) {
      least_change = change;
      least_at = sweep;
    }
    // In a large or ill-conditioned system, rounding keeps the change from falling further.
    if (change <= 1e-14 || (change <= 1e-8 && sweep > least_at + least_at / 8 + 8)) {
      return Matrix::dense({m, n}, std::move(gain));
    }
    p = std::move(next);
  }
  refuse("Riccati's equation does not settle, so no control may hold this system; ",
         "give the expert's gain yourself");
}

std::uint64_t LinearQuadratic::fingerprint() const {
  Digest digest;
  const auto& [n, m, steps, a, b, q, r, noise, start, band] = *entries_;
  for (const Vector* term : {&a, &b, &q, &r, &noise, &start}) digest.add_all(*term);
  return digest.add(steps).value();
}

double LinearQuadratic::cost(const Matrix& gain) const {
  return Covariances(*entries_, heed_interrupt)
      .follow(dense_entries(gain, {inputs(), states()}, "the gain"));
}

}  // namespace poise
