#include "poise/geometry/penalty.hpp"

#include <algorithm>
#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/geometry/ball.hpp"
#include "poise/geometry/box.hpp"
#include "poise/geometry/product.hpp"
#include "poise/geometry/simplex.hpp"

namespace poise {
namespace {

// The interval that all of a box's coordinates share, if they do.
std::optional<Interval> common_bounds(const Set& set) {
  const auto* box = dynamic_cast<const Box*>(&set);
  if (box == nullptr) return std::nullopt;
  const Survey lower = survey(box->lower());
  const Survey upper = survey(box->upper());
  if (lower.least != lower.most || upper.least != upper.most) return std::nullopt;
  return Interval{lower.least, upper.least};
}

// On each set that L1 accepts, its proximal map is a shift of each coordinate and then the
// projection. The shift is the weight times the sign that the coordinate ends with, and a simplex
// fixes that sign in advance: mark its coordinates in `positive`.
void mark_signs(const SetPtr& set, Index start, std::vector<bool>& positive) {
  const auto* ball = dynamic_cast<const Ball*>(set.get());
  if (const auto* product = dynamic_cast<const Product*>(set.get())) {
    for (const auto& [factor, range] : product->factors()) {
      mark_signs(factor, start + range.start, positive);
    }
  } else if (dynamic_cast<const Simplex*>(set.get()) != nullptr) {
    for (Index i = 0; i < set->dim(); ++i) positive[start + i] = true;
  } else if (ball != nullptr ? norm(ball->center()) > 0
                             : dynamic_cast<const Box*>(set.get()) == nullptr) {
    refuse("L1 has no exact proximal map on this set; use a box, a simplex, a ball about 0 or a ",
           "product of them, or give your own prox");
  }
}

}  // namespace

L1::L1(Vector weights) : weights_(std::move(weights)) {
  if (weights_.empty()) refuse("L1 has no weight; give one, or one for each coordinate");
  for (const double weight : weights_) {
    if (weight != 0) check_positive(weight, "a weight of L1 other than 0");
  }
}

Prox L1::on(const SetPtr& set) const {
  Vector weights = weights_.size() == 1 ? Vector(set->dim(), weights_.front()) : weights_;
  check_vector(weights, set->dim(), "L1's weight");
  std::vector<bool> positive(set->dim());
  mark_signs(set, 0, positive);
  return [project = projection_onto(set), weights = std::move(weights),
          positive = std::move(positive)](In point, double step, Out x) {
    Vector shifted(point.size());
    for (Index i = 0; i < point.size(); ++i) {
      const double most = step * weights[i];
      shifted[i] = point[i] - (positive[i] ? most : std::clamp(point[i], -most, most));
    }
    project(shifted, step, x);
  };
}

CustomPenalty::CustomPenalty(Prox prox) : prox_(std::move(prox)) {
  if (!prox_) refuse("CustomPenalty's prox is empty; give it a function");
}

Prox CustomPenalty::on(const SetPtr& set) const {
  const std::optional<Interval> bounds = common_bounds(*set);
  if (!bounds || bounds->lower > -infinity || bounds->upper < infinity) {
    refuse("your own prox cannot be combined with a set; make it keep to the set, and leave the ",
           "set out");
  }
  return prox_;
}

Prox projection_onto(const SetPtr& set) {
  // On an orthant or the whole space, this halves the memory that a projection reads and writes.
  if (const std::optional<Interval> common = common_bounds(*set)) {
    return [bounds = *common](In point, double /*step*/, Out x) {
      std::transform(point.begin(), point.end(), x.begin(), [bounds](double value) {
        return std::min(std::max(value, bounds.lower), bounds.upper);
      });
    };
  }
  return [set](In point, double /*step*/, Out x) { set->project(point, x); };
}

}  // namespace poise
