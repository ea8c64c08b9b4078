// Fitted Q-iteration with linear features: Q(s, a) = <features(s), weights of a>. A refit regresses
// Q on reward + discount * max Q(next state), and an equilibrium is its fixed point.
#pragma once

#include "poise/control/refit.hpp"
#include "poise/control/simulator.hpp"
#include "poise/control/tabular_mdp.hpp"

namespace poise {

enum class FittedQFit : std::uint8_t {
  /// Each weight is the mean of the targets, weighted by its feature, and the features of a state
  /// are divided by their sum. It needs features of at least 0. With fixed exploration it contracts
  /// in the maximum norm (Gordon, 1995), so it has one fixed point.
  averager,
  /// It may have no fixed point.
  least_squares,
};

struct FittedQOptions {
  double discount = 0.99;
  /// By default the averager, unless a feature is negative or there is a ridge.
  std::optional<FittedQFit> fit = {};
  /// Least squares adds ridge |weights|^2 / 2 to its mean loss.
  double ridge = 0;
  /// If given, the data come from the softmax policy of Q / temperature, but on a table 1% are
  /// spread evenly. Otherwise they are fixed.
  std::optional<double> temperature = {};
  /// The fixed weight of each state and action of a table; by default equal.
  Vector weights = {};
  /// "auto", "greedy", which is the classic iteration, "damped" or "follow-the-leader".
  std::string method = "auto";
  std::optional<double> damping = {};
  /// The first weights; by default 0.
  Vector x0 = {};
  /// `tol`, by default `default_refit_tol`, is scaled with the rewards if the largest is below 1 or
  /// above 1000.
  StopRule stop = {};
  Observer observer = {};
};

/// `x` holds a row of weights for each feature. The certificate is for the data that were used.
struct FittedQResult : RefitResult {
  /// Greedy for Q, which its scores give.
  Policy policy = {};
  FittedQFit fit = FittedQFit::averager;
  /// The policy's expected return over an episode. A log cannot tell it.
  std::optional<Estimate> reward = {};
  /// How many states the data lead to and say nothing about. The averager gives them the least
  /// value that it knows, and least squares 0.
  Index dead_ends = 0;
};

/// From a table, exactly. `features` has a row for each state.
FittedQResult fitted_q(const TabularMDP& mdp, const Matrix& features,
                       const FittedQOptions& options = {});

/// From logged transitions, each with its weight as its probability. `features` has a row for each
/// state that they number.
FittedQResult fitted_q(std::span<const MdpOutcome> log, Index actions, const Matrix& features,
                       const FittedQOptions& options = {});

/// From episodes of random actions. With a temperature, `rounds` batches are played, each by the
/// softmax policy of the fit to all before it.
FittedQResult fitted_q(const RolloutSource& source, const RolloutOptions& rollouts, Index rounds,
                       const FittedQOptions& options = {});

}  // namespace poise
