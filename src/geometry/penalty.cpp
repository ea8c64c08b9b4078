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

// On each set that L1 accepts, its proximal map is a shift of each coordinate and then the
// projection. The shift is the weight times the sign that the coordinate ends with, and a simplex
// fixes that sign in advance.
class Shrinkage {
 public:
  Shrinkage(const Vector& weights, const SetPtr& set)
      : weights_(weights.size() == 1 ? Vector(set->dim(), weights.front()) : weights),
        positive_(set->dim()) {
    check_vector(weights_, set->dim(), "L1's weight");
    for (const auto& [leaf, range] : leaves_of(set)) {
      const auto* ball = dynamic_cast<const Ball*>(leaf.get());
      if (dynamic_cast<const Simplex*>(leaf.get()) != nullptr) {
        for (Index i = 0; i < range.size; ++i) positive_[range.start + i] = true;
      } else if (ball != nullptr ? norm(ball->center()) > 0
                                 : dynamic_cast<const Box*>(leaf.get()) == nullptr) {
        refuse("L1 has no exact proximal map on this set; use a box, a simplex, a ball about 0 or ",
               "a product of them, or give your own prox");
      }
    }
  }

  Vector operator()(In point, const auto& step_of) const {
    Vector shifted(point.size());
    for (Index i = 0; i < point.size(); ++i) {
      const double most = step_of(i) * weights_[i];
      shifted[i] = point[i] - (positive_[i] ? most : std::clamp(point[i], -most, most));
    }
    return shifted;
  }

 private:
  Vector weights_;
  std::vector<bool> positive_;
};

}  // namespace

DiagonalProx Penalty::diagonally_on(const SetPtr& set) const {
  return {[prox = on(set)](In point, In steps, Out x) { prox(point, steps.front(), x); },
          {{0, set->dim()}}};
}

L1::L1(Vector weights) : weights_(std::move(weights)) {
  if (weights_.empty()) refuse("L1 has no weight; give one, or one for each coordinate");
  for (const double weight : weights_) {
    if (weight != 0) check_positive(weight, "a weight of L1 other than 0");
  }
}

Prox L1::on(const SetPtr& set) const {
  return [project = projection_onto(set), shrink = Shrinkage(weights_, set)](In point, double step,
                                                                             Out x) {
    project(shrink(point, [step](Index /*i*/) { return step; }), step, x);
  };
}

DiagonalProx L1::diagonally_on(const SetPtr& set) const {
  DiagonalProx prox = diagonal_projection_onto(set);
  prox.apply = [project = prox.apply, shrink = Shrinkage(weights_, set)](In point, In steps,
                                                                         Out x) {
    project(shrink(point, [steps](Index i) { return steps[i]; }), steps, x);
  };
  return prox;
}

CustomPenalty::CustomPenalty(Prox prox) : prox_(std::move(prox)) {
  if (!prox_) refuse("CustomPenalty's prox is empty; give it a function");
}

Prox CustomPenalty::on(const SetPtr& set) const {
  const auto* box = dynamic_cast<const Box*>(set.get());
  const std::optional<Interval> bounds = box != nullptr ? box->common_bounds() : std::nullopt;
  if (!bounds || bounds->lower > -infinity || bounds->upper < infinity) {
    refuse("your own prox cannot be combined with a set; make it keep to the set, and leave the ",
           "set out");
  }
  return prox_;
}

Prox projection_onto(const SetPtr& set) {
  return [set](In point, double /*step*/, Out x) { set->project(point, x); };
}

DiagonalProx diagonal_projection_onto(const SetPtr& set) {
  DiagonalProx prox;
  const std::vector<Factor> leaves = leaves_of(set);
  for (const auto& [leaf, range] : leaves) {
    if (dynamic_cast<const Simplex*>(leaf.get()) == nullptr &&
        dynamic_cast<const Box*>(leaf.get()) == nullptr) {
      prox.tied.push_back(range);
    }
  }
  prox.apply = [leaves](In point, In steps, Out x) {
    for (const auto& [leaf, range] : leaves) {
      if (const auto* simplex = dynamic_cast<const Simplex*>(leaf.get())) {
        simplex->project_weighted(range.of(point), range.of(steps), range.of(x));
        // A far point leaves its rounding in the sum.
        if (simplex->violation(range.of(x)) > 8 * epsilon) {
          scale(simplex->total() / sum(range.of(x)), range.of(x), range.of(x));
        }
      } else {
        leaf->project(range.of(point), range.of(x));
      }
    }
  };
  return prox;
}

}  // namespace poise
