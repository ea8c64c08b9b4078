#include "poise/forecast/hindsight.hpp"

#include <cmath>

#include "core/buffer.hpp"
#include "core/vectors.hpp"
#include "forecast/best_mix.hpp"
#include "learners/expert_kernels.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

// The rounds that count with the uniform mix's error in each, and the experts awake in any.
struct Roll {
  std::vector<Index> rounds;
  Vector uniform_errors;
  std::vector<Index> experts;
};

Roll call_roll(const ForecastTable& table) {
  Roll roll;
  Vector weights(table.experts);
  Vector presence(table.experts);
  for (Index t = 0; t < table.rounds(); ++t) {
    if (t % 256 == 0) heed_interrupt();
    fill(weights, 0);
    const Mixture uniform = kernels<ExpertKernels>().mix(table.row(t).of(table.forecasts), weights);
    if (std::isnan(table.targets[t]) || uniform.least > uniform.most) continue;
    roll.rounds.push_back(t);
    roll.uniform_errors.push_back(table.targets[t] - uniform.value);
    add_scaled(presence, 1, weights, presence);
  }
  for (Index i = 0; i < table.experts; ++i) {
    if (presence[i] > 0) roll.experts.push_back(i);
  }
  return roll;
}

// Fills in the errors, and returns each expert's mean loss.
Vector measure(const ForecastTable& table, const Roll& roll, const ForecastLoss& loss,
               Errors errors) {
  Vector losses(errors.columns);
  for (Index k = 0; k < errors.rows; ++k) {
    if (k % 256 == 0) heed_interrupt();
    const Index t = roll.rounds[k];
    for (Index j = 0; j < errors.columns; ++j) {
      const double error = table.targets[t] - table.forecasts[t * table.experts + roll.experts[j]];
      errors.row(k)[j] = std::isnan(error) ? roll.uniform_errors[k] : error;
      losses[j] += loss(errors.row(k)[j]);
    }
  }
  for (double& total : losses) total /= static_cast<double>(errors.rows);
  return losses;
}

}  // namespace

std::optional<Hindsight> hindsight(const ForecastTable& table, const ForecastLoss& loss) {
  table.check();
  const Roll roll = call_roll(table);
  if (roll.rounds.empty()) return std::nullopt;
  const Index experts = roll.experts.size();
  const Buffer<double> memory = make_buffer<double>(roll.rounds.size() * experts);
  const Errors errors{memory.get(), roll.rounds.size(), experts, experts};

  const Vector losses = measure(table, roll, loss, errors);
  const Index best = argmin(losses);
  Hindsight found{mean_loss(loss, roll.uniform_errors), roll.experts[best], losses[best], {}};
  if (losses.size() > most_mixed_experts) return found;

  FixedMix mix = best_mix(errors, loss);
  // The search stays inside the simplex, so it only comes near an expert that is best alone.
  if (losses[best] <= mix.loss) {
    fill(mix.weights, 0);
    mix.weights[best] = 1;
    mix.loss = losses[best];
  }
  Vector weights(table.experts);
  for (Index j = 0; j < losses.size(); ++j) weights[roll.experts[j]] = mix.weights[j];
  found.best_mix = {std::move(weights), mix.loss, std::min(mix.lower_bound, mix.loss)};
  return found;
}

}  // namespace poise
