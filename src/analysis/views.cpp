#include "poise/analysis/views.hpp"

#include <cmath>

#include "analysis/sampling.hpp"
#include "core/vectors.hpp"
#include "poise/problems/slopes.hpp"

namespace poise {
namespace {

// Estimated slopes cost two values for each coordinate, so past this many they are only guessed.
constexpr Index most_probed = 30;

struct Hill {
  Slopes::Function height;
  /// The slope as it would be if F were affine, with symmetric terms.
  std::function<void(In u, Out slope)> guess;
};

// Projected ascent. The step doubles while it gains, and halves until it does.
double climb(const SetPtr& set, const Hill& hill, Vector u) {
  const Slopes::Function& height = hill.height;
  Slopes slopes(set);
  Vector slope(u.size());
  Vector moved(u.size());
  Vector trial(u.size());
  double best = height(u);
  double stride = typical_length(*set, u) / 4;
  const bool probed = u.size() <= most_probed;
  for (Index steps = probed ? 2000 / (u.size() + 10) : 8; steps > 0; --steps) {
    probed ? slopes.gradient(height, u, slope) : hill.guess(u, slope);
    const double steepness = norm(slope);
    if (!(steepness > 0)) break;
    double reached = -infinity;
    for (int halvings = 0; halvings < (probed ? 30 : 8) && !(reached > best);
         ++halvings, stride /= 2) {
      add_scaled(u, stride / steepness, slope, moved);
      set->project(moved, trial);
      reached = height(trial);
    }
    if (!(reached > best)) break;
    best = reached;
    u = trial;
    stride *= 4;
  }
  return best;
}

// The greatest height found from x, from its best response and from two random points.
double highest(const SetPtr& set, const Hill& hill, In x, In given) {
  // Climbing queries the loss whose response this is.
  Vector response(given.begin(), given.end());
  double best =
      std::max(climb(set, hill, {x.begin(), x.end()}), climb(set, hill, std::move(response)));
  for (const Index k : {0, 1}) best = std::max(best, climb(set, hill, random_point(*set, x, k)));
  return best;
}

}  // namespace

Views::Views(const Problem& problem, Index round)
    : set_(problem.set()), traits_(problem.traits()), round_(round), loss_(problem) {}

CheckedLoss& Views::loss(In x) {
  x_ = checked_point(*set_, x, "x");
  loss_.query(x_, round_);
  return loss_;
}

Vector Views::operator_at(In x) {
  Vector image(x.size());
  loss(x);
  loss_.gradient(x_, image);
  return image;
}

double Views::phi(In x, In y) {
  const Vector other = checked_point(*set_, y, "y");
  const double there = loss(x).value(other);
  return there - loss_.value(x_);
}

Vector Views::fixed_point_map(In x) {
  Vector response(x.size());
  loss(x).best_response(response);
  return response;
}

Measured Views::gap(In x) {
  loss(x);
  return loss_.excess(loss_.value(x_));
}

double Views::dual_found(In x) {
  if (traits_.constants.monotone == Monotone::skew_symmetric) return gap(x).value;
  const Vector here = operator_at(x);
  const auto guess = [&](In u, Out slope) {
    const Vector there = operator_at(u);
    loss_.gradient(x, slope);
    add_scaled(here, -1, slope, slope);
    add_scaled(slope, -1, there, slope);
  };
  return highest(set_, {[&](In u) { return phi(u, x); }, guess}, x, loss(x).response());
}

double Views::dual_variational_found(In x) {
  Vector towards(x.size());
  const auto height = [&](In u) {
    add_scaled(x, -1, u, towards);
    return dot(operator_at(u), towards);
  };
  const Vector here = operator_at(x);
  const auto guess = [&](In u, Out slope) { add_scaled(here, -2, operator_at(u), slope); };
  return highest(set_, {height, guess}, x, loss(x).response());
}

Residuals Views::residuals(In x) {
  Residuals all{.gap = gap(x), .dual = {0, infinity}, .dual_variational = {0, infinity}};
  all.fixed_point =
      loss_.accuracy().unbounded ? infinity : std::sqrt(squared_distance(x, loss_.response()));
  const Vector image = operator_at(x);
  Vector vertex(x.size());
  all.variational =
      std::max(0.0, dot(image, x) - set_->linear_min(image, vertex).value_or(-infinity));

  const Monotone monotone = traits_.constants.monotone;
  if (monotone >= Monotone::bifunction) all.dual.upper = all.gap.value + all.gap.error;
  if (monotone >= Monotone::gradient) {
    all.dual_variational.upper = std::min(all.variational, all.dual.upper);
  }
  all.dual.lower = dual_found(x);
  all.dual_variational.lower = dual_variational_found(x);
  return all;
}

}  // namespace poise
