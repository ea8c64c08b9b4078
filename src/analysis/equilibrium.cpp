#include "analysis/equilibrium.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/analysis/views.hpp"
#include "poise/learners/mirror_learners.hpp"
#include "poise/problems/reductions.hpp"
#include "poise/solve/play.hpp"
#include "poise/solve/solve.hpp"

namespace poise {
namespace {

// |x - x*|^2 <= (2 / mu) max_u <F(x), x - u> - mu |x - u|^2 / 2, and a projection gives that u.
double distance_bound(const Set& set, In x, In image, const Constants& constants) {
  const double mu = constants.mu.value();
  Vector moved(x.size());
  add_scaled(x, -1 / mu, image, moved);
  const Vector u = nearest_point(set, moved);
  add_scaled(x, -1, u, moved);
  const double merit = dot(image, moved) - mu * dot(moved, moved) / 2;
  const double rounding = 4 * epsilon * norm(image) * (norm(x) + norm(u));
  // F itself is rounded, in proportion to its largest terms.
  const double blur = 8 * epsilon * norm(x) * std::max(1.0, constants.lipschitz().value_or(0) / mu);
  return std::sqrt(2 * (std::max(merit, 0.0) + rounding) / mu) + blur;
}

}  // namespace

Located locate_equilibrium(const Problem& problem, In start) {
  const Traits traits = problem.traits();
  const Constants constants = problem.constants();
  const SetPtr& set = problem.set();
  Views views(problem);
  // As a variational inequality its certificate is linear in the distance, and so reaches a far
  // smaller one than a gap would.
  const Bifunction linearized(
      set, {.gradient = [&](In x, In /*y*/, Out g) { copy(views.operator_at(x), g); }});
  const double far = linearized.certify(start).value;

  if (!(constants.mu > 0)) {
    if (traits.equilibrium.empty()) {
      return {.missing = "the equilibrium is not known; pass it as equilibrium"};
    }
    const double residual = linearized.certify(traits.equilibrium).value;
    if (residual <= 1e-12 * std::max(far, 1.0)) return {traits.equilibrium};
    return {.missing = concat("the declared equilibrium is off by ", to_text(residual, 2))};
  }

  MirrorOptions options{.x0 = traits.equilibrium};
  if (options.x0.empty()) options.x0.assign(start.begin(), start.end());
  if (const auto lipschitz = constants.lipschitz()) options.step = 0.6 / *lipschitz;
  MirrorProx learner(set, std::move(options));
  Play play(linearized, learner);
  // A start that is right already must not set a tolerance below the rounding of F.
  const double slope = constants.lipschitz().value_or(constants.mu.value());
  const double width = set->diameter() < infinity ? set->diameter() : 1;
  const double atol = std::max(1e-13 * far, 4 * epsilon * slope * norm(start) * width);
  Result found = solve(linearized, play, {.stop = {.atol = atol, .max_calls = 4000}});
  const double radius = distance_bound(*set, found.x, views.operator_at(found.x), constants);
  return {std::move(found.x), radius};
}

}  // namespace poise
