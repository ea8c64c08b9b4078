#include "poise/vi/operator_problem.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/random.hpp"
#include "core/vectors.hpp"
#include "poise/geometry/box.hpp"
#include "vi/natural_map.hpp"

namespace poise {
namespace {

constexpr double roundoff = epsilon / 2;

SetPtr non_null(SetPtr over) {
  if (!over) refuse("the problem's set is null; give it one, such as whole_space(n)");
  return over;
}

}  // namespace

OperatorProblem::OperatorProblem(SetPtr over, Operator operator_f, const PenaltyPtr& penalty)
    : over_(non_null(std::move(over))),
      operator_(std::move(operator_f)),
      penalty_(penalty),
      natural_map_(std::make_shared<NaturalMap>(over_)),
      prox_(penalty ? penalty->on(over_) : projection_onto(over_)),
      bifunction_(variational_inequality(over_, operator_.apply)) {}

std::unique_ptr<Loss> OperatorProblem::make_loss() const {
  if (penalty_) refuse("a learner cannot use a penalty's prox; use the default method");
  return bifunction_.make_loss();
}

DiagonalProx OperatorProblem::diagonal_prox() const {
  return penalty_ ? penalty_->diagonally_on(over_) : diagonal_projection_onto(over_);
}

std::optional<Scales> OperatorProblem::scales() const {
  return operator_.scales ? operator_.scales() : std::nullopt;
}

const Box* OperatorProblem::plain_box() const {
  return penalty_ ? nullptr : dynamic_cast<const Box*>(over_.get());
}

double OperatorProblem::residual(In x, In f, Out scratch) const {
  if (!all_finite(f)) return infinity;
  if (operator_.displacement) return norm(f);
  const Out moved = scratch.first(x.size());
  const Out nearest = scratch.last(x.size());
  if (penalty_) {
    add_scaled(x, -1, f, moved);
    prox_(moved, 1, nearest);
    add_scaled(x, -1, nearest, moved);
  } else {
    natural_map_->apply(x, f, moved, nearest);
  }
  return all_finite(moved) ? norm(moved) : infinity;
}

std::uint64_t OperatorProblem::fingerprint() const {
  return operator_.fingerprint ? operator_.fingerprint() : 0;
}

Certificate OperatorProblem::certify(In x) const {
  checked_point(*over_, x, "the point to certify");
  Vector f(x.size());
  apply(x, f);
  if (!all_finite(f)) return {.measure = Measure::residual};

  Vector error(x.begin(), x.end());
  if (operator_.displacement) {
    add_scaled(x, -1, f, error);
    checked_point(*over_, error, "the map's value");
  }
  if (operator_.magnitude) operator_.magnitude(x, error);
  for (double& entry : error) entry = roundoff * std::abs(entry);
  Certificate certificate = certificate_within(x, f, error);
  if (!operator_.magnitude && certificate.value <= 4 * certificate.floor) {
    scale_by_slope(x, f, error);
    certificate = certificate_within(x, f, error);
    ++certificate.calls;
  }
  return certificate;
}

// The largest residual of any F(x) whose entries lie within `error` of f's.
Certificate OperatorProblem::certificate_within(In x, In f, Vector error) const {
  Vector scratch(2 * x.size());
  const double measured = residual(x, f, scratch);
  double rounding = 0;
  if (penalty_) {
    rounding = roundoff * (norm(x) + norm(f));
  } else if (!operator_.displacement) {
    natural_map_->measure(x, f, Out(scratch).first(x.size()), Out(scratch).last(x.size()), error);
  }
  rounding += norm(error);
  return {.measure = Measure::residual, .value = measured + rounding, .floor = 1.125 * rounding};
}

// An operator in small units rounds less than x does, and a steep one, whose terms cancel at the
// solution, rounds more. Its slope, measured at a point nearby, says by how much. An entry that
// does not clearly respond earns no discount: rounding may be all that holds it still, as it does
// x - (x + 1) at x = 1e16.
void OperatorProblem::scale_by_slope(In x, In f, Out error) const {
  Vector moved(x.size());
  Vector near(x.size());
  for (Index i = 0; i < x.size(); ++i) moved[i] = x[i] * (1 + 1e-2 * (uniform(1, i) - 0.5));
  prox_(moved, epsilon, near);
  Vector& change = moved;
  apply(near, change);
  add_scaled(change, -1, f, change);
  const double slope = norm(change) / std::sqrt(squared_distance(x, near));
  if (!std::isfinite(slope)) return;
  for (Index i = 0; i < x.size(); ++i) {
    if (slope >= 1) {
      // The probe moved x by some thousandths, so F's terms are about this many times the change.
      error[i] = std::max(error[i], roundoff * 1e3 * std::abs(change[i]));
    } else if (std::abs(change[i]) > 64 * error[i]) {
      error[i] *= slope;
    }
  }
}

// With u = prox(x - f), the vector w = F(u) + (x - f - u) is in (F + dh)(u), and 0 is in the same
// set at the solution. Strong monotonicity then gives |u - solution| <= |w| / mu.
double OperatorProblem::distance_bound(In x, In f, double mu, Index& calls) const {
  if (!all_finite(f)) return infinity;
  Vector move(x.size());
  Vector u(x.size());
  add_scaled(x, -1, f, move);
  prox_(move, 1, u);
  add_scaled(u, -1, x, move);
  const double length = norm(move);

  Vector w(x.size());
  apply(u, w);
  ++calls;
  if (!all_finite(w)) return infinity;
  Vector error(x.begin(), x.end());
  if (operator_.magnitude) operator_.magnitude(u, error);
  for (double& entry : error) entry = roundoff * std::abs(entry);
  if (!operator_.magnitude) {
    scale_by_slope(u, w, error);
    ++calls;
  }
  const double rounding = 2 * norm(error) + epsilon * (norm(x) + norm(f));
  add_scaled(w, -1, f, w);
  if (dot(w, move) + 1e3 * rounding * length < 0.5 * mu * length * length) {
    const double found = dot(w, move) / (length * length);
    if (operator_.displacement) {
      refuse("the contraction is ", 1 - mu,
             ", but the map multiplies the distance between two points by at least ",
             to_text(1 - found, 12), "; raise it, or leave it out");
    }
    refuse("mu is ", mu, ", but between two points F is monotone with a modulus of only ",
           to_text(found, 3), "; lower mu, or leave it out");
  }
  add_scaled(w, -1, move, w);
  return length + (norm(w) + rounding) / mu;
}

}  // namespace poise
