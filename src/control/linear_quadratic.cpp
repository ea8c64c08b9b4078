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
  Vector entries(n * n);
  for (Index i = 0; i < n; ++i) entries[i * n + i] = 1;
  if (!given) return entries;
  entries = dense_entries(*given, {n, n}, name);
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

Vector product(In left, In right, Index rows, Index columns, bool transpose_left) {
  Vector out(rows * columns);
  add_product(1, left, right, columns, out, transpose_left);
  return out;
}

// The sum of M'^k `stage` M^k over all k, by doubling; empty if it does not settle.
std::optional<Vector> cost_for_ever(Vector stage, Vector loop, Index n) {
  for (int doubling = 0; doubling < 50 && all_finite(stage); ++doubling) {
    heed_interrupt();
    if (norm(loop) < 1e-9) return stage;
    add_product(1, loop, product(stage, loop, n, n, false), n, stage, true);
    loop = product(loop, loop, n, n, false);
  }
  return std::nullopt;
}

}  // namespace

LinearQuadratic::LinearQuadratic(const LinearQuadraticTerms& terms)
    : states_(terms.a.rows()), inputs_(terms.b.columns()), horizon_(terms.horizon) {
  if (std::min(states_, inputs_) == 0 || std::max(states_, inputs_) > most_system_states) {
    refuse("the system has ", states_, " states and ", inputs_, " inputs; each must lie between 1",
           " and ", most_system_states);
  }
  if (horizon_ == 0) refuse("horizon is 0; an episode needs at least one step");
  a_ = dense_entries(terms.a, {states_, states_}, "A");
  b_ = dense_entries(terms.b, {states_, inputs_}, "B");
  q_ = semidefinite(terms.q, states_, "Q");
  r_ = semidefinite(terms.r, inputs_, "R");
  noise_ = semidefinite(terms.noise, states_, "the covariance of the noise");
  start_ = semidefinite(terms.start, states_, "the covariance of the start");
}

// Riccati's recursion, in the form P = Q + K'RK + M'PM with M = A - BK, which stays semidefinite.
Matrix LinearQuadratic::optimal_gain() const {
  const Index n = states_;
  const Index m = inputs_;
  Vector p = q_;
  Index next_leap = 64;
  const Index most_sweeps = std::clamp<Index>(40'000'000'000 / (n * n * n), 20'000, 1'000'000);
  double least_change = infinity;
  Index least_at = 0;
  for (Index sweep = 0; sweep < most_sweeps && all_finite(p); ++sweep) {
    heed_interrupt();
    const Vector pb = product(p, b_, n, m, false);
    Vector curvature = r_;
    add_product(1, b_, pb, m, curvature, true);
    CholeskyFactor factor = shifted(curvature, m, 0);
    factor.factor();
    Vector turned_gain = product(a_, pb, n, m, true);
    for (Index i = 0; i < n; ++i) factor.solve(Out(turned_gain).subspan(i * m, m));
    Vector gain = transpose_of(turned_gain, m);

    Vector loop = a_;
    add_product(-1, b_, gain, n, loop);
    Vector next = q_;
    add_product(1, gain, product(r_, gain, m, n, false), n, next, true);
    // Under weak control the recursion crawls, so it leaps to what the gain costs for ever (Hewer).
    std::optional<Vector> leap = sweep >= next_leap ? cost_for_ever(next, loop, n) : std::nullopt;
    if (leap) {
      next = std::move(*leap);
    } else {
      if (sweep >= next_leap) next_leap = 2 * sweep;
      add_product(1, loop, product(p, loop, n, n, false), n, next, true);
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
  for (const Vector* term : {&a_, &b_, &q_, &r_, &noise_, &start_}) digest.add_all(*term);
  return digest.add(horizon_).value();
}

double LinearQuadratic::cost(const Matrix& gain) const {
  return Covariances(*this, heed_interrupt)
      .follow(dense_entries(gain, {inputs_, states_}, "the gain"));
}

}  // namespace poise
