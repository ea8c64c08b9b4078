#pragma once

#include <optional>
#include <string_view>

#include "poise/core/types.hpp"

namespace poise {

/// What a forecast costs, as a function of its error, target - forecast.
class ForecastLoss final {
 public:
  /// "square", "absolute" or "pinball". Only the last has a `quantile`, by default 1/2: it charges
  /// quantile * error for a forecast that is too low, and (1 - quantile) * |error| for one too
  /// high.
  explicit ForecastLoss(std::string_view name = "square", std::optional<double> quantile = {});

  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] std::optional<double> quantile() const { return quantile_; }

  /// The loss's slopes in the error on the two sides of 0. Empty for the square loss.
  [[nodiscard]] std::optional<Interval> slopes() const { return slopes_; }

  [[nodiscard]] double operator()(double error) const {
    return slopes_ ? error * slope(error) : error * error;
  }
  /// The derivative in the error; 0 at an error of 0.
  [[nodiscard]] double slope(double error) const {
    if (!slopes_ || error == 0) return 2 * error;
    return error > 0 ? slopes_->upper : slopes_->lower;
  }

 private:
  std::optional<double> quantile_;
  std::optional<Interval> slopes_;
};

/// A table with a row for each round. NaN is a missing number: an expert that is asleep, or a
/// target that is not known yet.
struct ForecastTable {
  /// Row after row, with an entry for each expert.
  In forecasts;
  In targets;
  Index experts = 0;

  [[nodiscard]] Index rounds() const { return targets.size(); }
  [[nodiscard]] Range row(Index round) const { return {round * experts, experts}; }

  /// Refuses sizes that disagree, and a number that is infinite or near enough to overflow.
  void check() const;
};

}  // namespace poise
