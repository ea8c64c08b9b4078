#pragma once

#include "analysis/facts.hpp"
#include "poise/analysis/run.hpp"
#include "poise/problems/past_losses.hpp"

namespace poise {

/// The losses of a run under one weighting, for its static regret.
struct BestFixed {
  explicit BestFixed(const Set& set) : best(set.center()) {}

  void add(const Loss& loss, double value, double weight);
  /// `loss` is any loss of the problem.
  Measured regret(Loss& loss, Minimizer& minimizer, const Offers& offers);
  void visit(Fields fields, const Loss& loss);

  PastLosses past;
  double paid = 0;
  double magnitude = 0;
  Vector best;
};

struct Run::Record {
  Record(ProblemPtr played, const Learner& learner, const PlayOptions& options);

  /// What rounds change, for a checkpoint. `loss` is any loss of the problem.
  void visit(Fields fields, const Loss& loss);

  /// Until a round has a weight other than 1, the weighted sums are the plain ones.
  struct Weighted {
    Account account;
    BestFixed hindsight;
  };
  [[nodiscard]] const Account& account(Weighting weighting) const {
    return weighting == Weighting::weighted && weighted ? weighted->account : totals.plain;
  }
  BestFixed& hindsight(Weighting weighting) {
    return weighting == Weighting::weighted && weighted ? weighted->hindsight : plain_hindsight;
  }

  ProblemPtr problem;
  Setting setting;
  bool user_weights;
  Index last_round = 0;
  Minimizer minimizer;

  Totals totals;
  BestFixed plain_hindsight;
  std::optional<Weighted> weighted;
  /// The weighted rounds with the gradients that the learner was shown, if those were spoilt.
  std::optional<Ledger> shown;
  double squared_weights = 0;
  double weighted_bias = 0;

  Decision best;
  Decision last;
  RunTrace trace;
  std::vector<Totals> snapshots;
  std::optional<Status> stopped;
  double seconds = 0;
  std::optional<Located> equilibrium;
};

/// Enters the bounds on a run's other totals than its dynamic regret, and on its average decision.
void bound_other_totals(const Run::Record& record, const Facts& f, Report& report);
void bound_average(Run& run, const Run::Record& record, const Facts& f, Report& report);

}  // namespace poise
