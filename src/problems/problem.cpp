#include "poise/problems/problem.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/problems/checked_loss.hpp"

namespace poise {
namespace {

// `magnitude` is the size of the terms that cancelled to give `measured`. Adding their rounding
// keeps a result that is small only because digits were lost from passing for an equilibrium.
Certificate with_rounding(Measure measure, double measured, double magnitude) {
  const double rounding = epsilon * magnitude;
  if (!std::isfinite(measured + rounding)) return {.measure = measure};
  return {.measure = measure, .value = std::max(measured, 0.0) + rounding, .floor = 4 * rounding};
}

Certificate gap(const Problem& problem, In x) {
  CheckedLoss loss(problem);
  loss.query(x, 1);
  const Measured found = loss.excess(loss.value(x));
  return with_rounding(found.proved ? Measure::gap : Measure::estimate, found.value + found.error,
                       found.rounding / epsilon);
}

Certificate gap_bound(In x, In g, In vertex) {
  double total = 0;
  double magnitude = 0;
  for (Index i = 0; i < x.size(); ++i) {
    total += g[i] * (x[i] - vertex[i]);
    magnitude += std::abs(g[i]) * (std::abs(x[i]) + std::abs(vertex[i]));
  }
  return with_rounding(Measure::gap_bound, total, magnitude);
}

Certificate residual(const Set& set, In x, In g) {
  Vector moved(x.size());
  Vector nearest(x.size());
  add_scaled(x, -1, g, moved);
  set.project(moved, nearest);
  add_scaled(x, -1, nearest, moved);
  return with_rounding(Measure::residual, all_finite(g) ? norm(moved) : infinity, norm(x));
}

}  // namespace

std::string_view name(Measure measure) {
  switch (measure) {
    case Measure::gap:
      return "gap";
    case Measure::gap_bound:
      return "gap_bound";
    case Measure::residual:
      return "residual";
    case Measure::estimate:
      return "estimate";
    case Measure::residual_bound:
      return "residual_bound";
  }
  __builtin_unreachable();
}

Certificate Problem::certify(In x) const {
  const Set& over = *set();
  const Vector point = checked_point(over, x, "the point to certify");
  const Traits known = traits();
  if (!known.stationary) {
    refuse("a problem that drifts has no equilibrium to certify; use play to measure its regret");
  }
  if (!known.offers.gradient || (known.offers.best_response && known.offers.value)) {
    return gap(*this, point);
  }
  const std::unique_ptr<Loss> loss = make_loss();
  loss->query(point, 1);
  Vector y(x.size());
  Vector g(x.size());
  loss->gradient(point, g);
  if (over.diameter() == infinity) return residual(over, point, g);
  if (!over.linear_min(g, y)) return {.measure = Measure::gap_bound};
  return gap_bound(point, g, y);
}

}  // namespace poise
