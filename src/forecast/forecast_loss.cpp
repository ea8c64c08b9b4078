#include "poise/forecast/forecast_loss.hpp"

#include <algorithm>
#include <cmath>

#include "core/check.hpp"
#include "core/dispatch.hpp"
#include "learners/expert_kernels.hpp"
#include "poise/learners/expert_rule.hpp"

namespace poise {

ForecastLoss::ForecastLoss(std::string_view name, std::optional<double> quantile) {
  if (name == "pinball") {
    const double level = quantile.value_or(0.5);
    if (std::isnan(level) || level <= 0 || level >= 1)
      refuse("quantile is ", level, "; it must lie between 0 and 1");
    quantile_ = level;
    slopes_ = {level - 1, level};
    return;
  }
  if (name != "square" && name != "absolute") {
    refuse("there is no loss '", name, "'; choose square, absolute or pinball");
  }
  if (quantile) refuse("the ", name, " loss has no quantile; choose the pinball loss");
  if (name == "absolute") slopes_ = {-1, 1};
}

std::string_view ForecastLoss::name() const {
  if (quantile_) return "pinball";
  return slopes_ ? "absolute" : "square";
}

void ForecastTable::check() const {
  if (experts == 0 || forecasts.size() != rounds() * experts) {
    refuse("there are ", forecasts.size(), " forecasts for ", rounds(), " targets and ", experts,
           " experts; each expert needs one for every target, or NaN");
  }
  const auto first_too_large = [](In values) -> std::optional<Index> {
    if (kernels<ExpertKernels>().largest_size(values) <= largest_expert_value) return std::nullopt;
    const auto too_large = [](double value) { return std::abs(value) > largest_expert_value; };
    return std::ranges::find_if(values, too_large) - values.begin();
  };
  constexpr std::string_view remedy = "; it must be at most 1e140 in size, or NaN if it is missing";
  if (const auto k = first_too_large(forecasts)) {
    refuse("the forecast at index [", *k / experts, ", ", *k % experts, "] is ", forecasts[*k],
           remedy);
  }
  if (const auto k = first_too_large(targets)) {
    refuse("the target at index ", *k, " is ", targets[*k], remedy);
  }
}

}  // namespace poise
