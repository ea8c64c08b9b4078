#include "poise/forecast/combiner.hpp"

#include <algorithm>
#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "solve/watch.hpp"

namespace poise {

Combiner::Combiner(Index experts, ForecastLoss loss, ExpertOptions options)
    : loss_(loss),
      options_(std::move(options)),
      rule_(make_expert_rule(experts, options_)),
      weights_(experts) {}

double Combiner::ask(In forecasts) { return play(forecasts, std::nan("")); }

void Combiner::tell(In forecasts, double target) { play(forecasts, target); }

double Combiner::play(In forecasts, double target) {
  double prediction = 0;
  run({forecasts, {&target, 1}, experts()}, {&prediction, 1}, weights_);
  return prediction;
}

Score Combiner::run(const ForecastTable& table, Out predictions, Out weights,
                    const Observer& observer, double max_seconds) {
  table.check();
  if (table.experts != experts() || predictions.size() != table.rounds() ||
      weights.size() != table.forecasts.size()) {
    refuse("the table must have ", experts(), " experts, and the outputs its shape");
  }

  double target = 0;
  const ExpertRule::Slope slope = [&](double mixed) { return -loss_.slope(target - mixed); };
  Score score;
  double total = 0;
  std::optional<Watch> watch;  // a single round is too short to pay for reading the clock
  if (observer || max_seconds != infinity) watch.emplace(max_seconds, observer);
  const Index rows_per_look = 50'000 / (experts() + 16) + 1;
  for (Index next_look = rows_per_look; score.rows < table.rounds(); ++score.rows) {
    const Index t = score.rows;
    if (watch && t == next_look) {
      next_look += rows_per_look;
      score.stopped = watch->check({.calls = t});
      if (score.stopped) break;
    }
    const In forecasts = table.row(t).of(table.forecasts);
    if (std::ranges::all_of(forecasts, [](double value) { return std::isnan(value); })) {
      predictions[t] = std::nan("");
      fill(table.row(t).of(weights), 0);
      continue;
    }
    predictions[t] = rule_->mix(forecasts, table.row(t).of(weights));
    target = table.targets[t];
    if (std::isnan(target)) continue;
    rule_->learn(forecasts, slope);
    total += loss_(target - predictions[t]);
    ++score.rounds;
  }
  if (score.rounds > 0) score.loss = total / static_cast<double>(score.rounds);
  return score;
}

Vector Combiner::weights() {
  rule_->mix(Vector(experts()), weights_);
  return weights_;
}

}  // namespace poise
