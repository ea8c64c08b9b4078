#include "poise/analysis/prescribed.hpp"

#include <cmath>

#include "core/check.hpp"

namespace poise {

Step prescribed_step(const Constants& constants, std::string_view bound) {
  const auto given = [&](std::optional<double> constant, const char* name) {
    if (!constant)
      refuse("the step of ", bound, " needs ", name, "; declare it, or leave step out");
    return *constant;
  };
  const auto alpha = [&] { return given(constants.alpha, "alpha"); };
  const auto beta = [&] { return given(constants.beta, "beta"); };
  const auto gamma = [&] { return given(constants.gamma, "gamma"); };
  const auto positive = [&](double size) {
    if (!(size > 0 && size < infinity)) {
      refuse("the step of ", bound, " comes to ", size,
             ", since its theorem does not cover these constants; leave step out");
    }
    return size;
  };
  if (bound == "corollary_3") return positive((alpha() - beta()) / std::pow(beta() + gamma(), 2));
  if (bound == "contraction" || bound == "gradient_tracking")
    return positive(2 / (alpha() + gamma()));
  if (bound == "theorem_5") return positive(alpha() / (2 * gamma() * gamma()));
  if (bound == "proposition_9" || bound == "corollary_4") return Step::inverse_sqrt();
  if (bound == "logarithmic") {
    return Step::inverse(positive(1 / (alpha() - beta() * (beta() / alpha()))));
  }
  if (bound == "optimistic") return positive(1 / (3 * (beta() + gamma())));
  if (bound == "mirror_prox") return positive(1 / (beta() + gamma()));
  refuse("no step is prescribed for '", bound,
         "'; choose corollary_3, contraction, gradient_tracking, theorem_5, proposition_9, "
         "corollary_4, logarithmic, optimistic or mirror_prox");
}

}  // namespace poise
