#include "poise/geometry/polyhedron.hpp"

#include <algorithm>
#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "geometry/nearest_feasible.hpp"
#include "poise/geometry/box.hpp"

namespace poise {
namespace {

// The solver's matrices are dense, with a side of up to this many coordinates and constraints.
constexpr Index most_side = 10'000;

Index rows_of(const std::optional<LinearConstraints>& constraints) {
  return constraints ? constraints->matrix.rows() : 0;
}

// Checks the constraints, and gives them a matrix of their own, which the caller cannot change.
void take_over(std::optional<LinearConstraints>& constraints, Index n, const char* kind) {
  if (!constraints) return;
  const auto& [matrix, bound] = *constraints;
  if (matrix.columns() != n || matrix.rows() != bound.size()) {
    refuse("Polyhedron's ", kind, " have a ", matrix.rows(), " x ", matrix.columns(),
           " matrix and ", bound.size(), " bounds; give ", n,
           " columns, and one bound for each row");
  }
  if (bound.empty()) {
    constraints.reset();
    return;
  }
  Vector values;
  for (Index i = 0; i < matrix.rows(); ++i) {
    for (Index j = 0; j < n; ++j) values.push_back(matrix(i, j));
    if (!all_finite(In(values).last(n)) || std::isnan(bound[i])) {
      refuse("row ", i, " of Polyhedron's ", kind, " is not finite; give it numbers");
    }
  }
  constraints->matrix = Matrix::dense({bound.size(), n}, std::move(values));
}

PolyhedronTerms completed(PolyhedronTerms terms) {
  Index n = std::max(terms.lower.size(), terms.upper.size());
  if (terms.equalities) n = terms.equalities->matrix.columns();
  if (terms.inequalities) n = terms.inequalities->matrix.columns();
  if (n == 0) refuse("Polyhedron has no coordinates; give it a matrix or bounds");
  if (const Index side = n + rows_of(terms.inequalities) + rows_of(terms.equalities);
      side > most_side) {
    refuse("Polyhedron has ", side, " coordinates and rows; the most is ", most_side,
           ". Use a Product of smaller sets, or your own Projection");
  }
  take_over(terms.inequalities, n, "inequalities");
  take_over(terms.equalities, n, "equalities");
  for (const auto& [bounds, none] :
       {std::pair(&terms.lower, -infinity), {&terms.upper, infinity}}) {
    if (bounds->size() <= 1) *bounds = Vector(n, bounds->empty() ? none : bounds->front());
    if (bounds->size() != n) {
      refuse("Polyhedron has ", bounds->size(), " bounds for ", n, " coordinates; give one each");
    }
  }
  const Box checked(terms.lower, terms.upper);
  return terms;
}

}  // namespace

// Every row that restricts anything, as a half-space, and whose multiplier it gives.
struct Polyhedron::Rows {
  struct Origin {
    Vector Multipliers::* kind;
    Index index;
    double factor;
  };

  explicit Rows(const PolyhedronTerms& terms)
      : spaces{terms.lower, terms.upper}, lower(terms.lower), upper(terms.upper) {
    add_all(terms.equalities, &Multipliers::equalities);
    spaces.equalities = origins.size();
    add_all(terms.inequalities, &Multipliers::inequalities);
  }

  void add_all(const std::optional<LinearConstraints>& constraints, Vector Multipliers::* kind) {
    for (Index i = 0; constraints && i < constraints->bound.size(); ++i) {
      add(constraints->matrix.line(i), constraints->bound[i], {kind, i, 1});
    }
  }

  void add(In normal, double bound, Origin origin) {
    const bool equality = origin.kind == &Multipliers::equalities;
    const double length = norm(normal);
    if (length == 0 || std::isinf(bound)) {
      if (equality ? bound == 0 : bound >= 0) return;
      refuse("Polyhedron is empty: no point meets ", equality ? "equality " : "inequality ",
             origin.index, ", whose bound is ", bound, "; correct or remove that row");
    }
    for (const double entry : normal) spaces.normals.push_back(entry / length);
    spaces.offsets.push_back(bound / length);
    if (std::ranges::count(normal, 0.0) + 1 == std::ssize(normal)) tighten(normal, bound, equality);
    origin.factor /= length;
    origins.push_back(origin);
  }

  // Takes a row with one nonzero entry as a bound on that coordinate.
  void tighten(In normal, double bound, bool equality) {
    for (Index i = 0; i < normal.size(); ++i) {
      if (normal[i] == 0) continue;
      if (equality || normal[i] > 0) upper[i] = std::min(upper[i], bound / normal[i]);
      if (equality || normal[i] < 0) lower[i] = std::max(lower[i], bound / normal[i]);
    }
  }

  Vector project(In point, Out nearest) const {
    std::optional<Vector> prices = nearest_feasible(spaces, point, nearest);
    if (!prices) {
      refuse("the projection onto a Polyhedron failed, as its rows are close to contradicting ",
             "each other; remove or loosen those that nearly repeat others");
    }
    return std::move(*prices);
  }

  HalfSpaces spaces;
  std::vector<Origin> origins;
  Vector lower;
  Vector upper;
};

Polyhedron::Polyhedron(PolyhedronTerms terms)
    : terms_(completed(std::move(terms))), rows_(std::make_shared<Rows>(terms_)) {
  Vector nearest(terms_.lower.size());
  if (!nearest_feasible(rows_->spaces, Vector(nearest.size()), nearest)) {
    refuse("Polyhedron is empty: no point meets all its constraints; loosen or remove some");
  }
}

void Polyhedron::project(In point, Out nearest) const {
  if (!all_finite(point)) {
    fill(nearest, NAN);
    return;
  }
  rows_->project(point, nearest);
  // Bounds hold exactly, those written as rows too, since an operator may be undefined just past
  // them.
  for (Index i = 0; i < nearest.size(); ++i) {
    nearest[i] = std::max(std::min(nearest[i], rows_->upper[i]), rows_->lower[i]);
  }
}

Multipliers Polyhedron::multipliers(In point) const {
  check_vector(point, dim(), "the point");
  Vector nearest(dim());
  const Vector prices = rows_->project(point, nearest);
  Multipliers found{Vector(rows_of(terms_.inequalities)), Vector(rows_of(terms_.equalities)),
                    Vector(prices.begin() + std::ssize(rows_->origins), prices.end())};
  for (Index k = 0; k < rows_->origins.size(); ++k) {
    const auto& [kind, index, factor] = rows_->origins[k];
    (found.*kind)[index] = factor * prices[k];
  }
  return found;
}

}  // namespace poise
