// Retraining a model on data that reacts to it.
#pragma once

#include "poise/control/settle.hpp"
#include "poise/problems/reductions.hpp"

namespace poise {

struct RetrainOptions {
  /// "auto" is `Settle`. The others are for comparison: "greedy" is plain retraining, "damped"
  /// moves a share `damping` of the way, and "follow-the-leader" plays the mean of all refits.
  std::string method = "auto";
  std::optional<double> damping = {};
  /// Where the parameters must stay; null is anywhere.
  SetPtr over = {};
  /// Whether to spend further refits on what plain retraining would do.
  bool stability = true;
  /// With neither tolerance given, `tol` is `default_refit_tol`.
  StopRule stop = {.max_calls = 1000};
  /// The limit on calls once noise has put the tolerance out of reach.
  Index max_noisy_calls = 200;
  Observer observer = {};
};

struct RetrainResult : RefitResult {
  /// The root mean square distance of a refit at `x` from the mean of such refits; 0 if exact.
  double noise = 0;
};

/// Finds parameters that `refit`, which deploys them, collects data and fits, gives back. It may be
/// noisy. If it throws `Interrupt`, the result holds the best parameters so far.
RetrainResult retrain(const Map& refit, In x0, const RetrainOptions& options = {});

}  // namespace poise
