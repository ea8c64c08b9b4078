#include <algorithm>

#include "core/check.hpp"
#include "poise/problems/problem.hpp"

namespace poise {

Constants Constants::completed() const {
  for (const auto& [value, label] :
       {std::pair(alpha, "alpha"), {beta, "beta"}, {gamma, "gamma"}, {mu, "mu"}}) {
    if (value && !(*value >= 0 && *value < infinity)) {
      refuse(label, " is ", *value, "; it must be finite and at least 0, or left out");
    }
  }
  // Constants that a caller computed may be out of order by a rounding.
  constexpr double slack = 1 + 1e-12;
  if (alpha && gamma && *alpha > *gamma * slack) {
    refuse("alpha is ", *alpha, " and gamma is ", *gamma,
           "; they are the least and the greatest curvature, so alpha cannot exceed gamma");
  }
  if (const auto most = lipschitz(); mu && most && *mu > *most * slack) {
    refuse("mu is ", *mu, "; it cannot exceed beta + gamma, which is ", *most);
  }
  Constants all = *this;
  if (alpha && beta && *beta <= *alpha * slack) {
    if (*alpha <= *beta * slack) all.beta = alpha;
    all.mu = std::max(mu.value_or(0), *alpha - all.beta.value());
  }
  if (beta == 0) all.monotone = Monotone::skew_symmetric;
  if (all.mu) all.monotone = std::max(all.monotone, Monotone::gradient);
  return all;
}

}  // namespace poise
