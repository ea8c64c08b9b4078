#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "poise/analysis/report.hpp"
#include "poise/solve/referee.hpp"
#include "poise/solve/solve.hpp"

namespace poise {

/// How much of a run is kept round by round.
enum class Detail : std::uint8_t {
  totals,   ///< nothing
  regrets,  ///< each round's gap, and the dynamic and linearised regret so far
  full,  ///< also each decision, and the static regret so far, which costs an inner solve a round
};

struct PlayOptions {
  Index rounds = 100;
  /// The number of the first round, to go on with a problem that drifts.
  Index first_round = 1;
  Noise noise = {};
  /// The chance that a bound padded for noise fails.
  double risk = 0.01;
  /// Positive weights by round, for the weighted regrets and the average.
  /// See Cheng et al., Appendix C.
  std::function<double(Index round)> weights = {};
  Detail trace = Detail::regrets;
  /// Keep what `Run::curves` needs, at about 25 rounds a decade.
  bool curves = false;
  double max_seconds = infinity;
  Observer observer = {};
  /// As in `StopRule`. `rounds` then counts those in the file, and may be raised.
  std::string checkpoint = {};
  double checkpoint_seconds = 60;
};

/// Plain regrets count every round once. Weighted ones use `PlayOptions::weights` times the
/// learner's own weights, under which mirror-prox's probes do not count.
enum class Weighting : std::uint8_t { plain, weighted };

/// One entry a round in each column that was asked for. A regret is the total so far, and NaN where
/// it is unbounded.
struct RunTrace {
  struct Regrets {
    Vector dynamic;
    Vector linearized;
    /// The static regret, against the best fixed decision.
    Vector fixed;
  };
  Vector gap;
  Regrets plain;
  /// Filled only if `PlayOptions::weights` was given.
  Regrets weighted;
  /// One decision after another.
  Vector decisions;
};

struct Decision {
  Vector x;
  Measured gap;
};

/// The bounds on dynamic regret as they stood after some round.
struct CurvePoint {
  Index rounds = 0;
  double dynamic_regret = 0;
  std::vector<Bound> bounds;
};

/// What happened when a learner played a problem. The functions that are not const query the
/// problem again, so they cost nothing unless they are called.
class Run final {
 public:
  struct Record;
  explicit Run(std::unique_ptr<Record> record);
  Run(Run&& other) noexcept;
  Run& operator=(Run&& other) noexcept;
  ~Run();

  /// The rounds played, and why they are fewer than were asked for, if they are.
  [[nodiscard]] Index rounds() const;
  [[nodiscard]] std::optional<Status> stopped() const;
  [[nodiscard]] double seconds() const;
  [[nodiscard]] const RunTrace& trace() const;

  /// sum f_n(x_n) - min_y f_n(y), where f_n is the true loss of round n.
  [[nodiscard]] Measured dynamic_regret(Weighting weighting = Weighting::plain) const;
  /// sum f_n(x_n) - min_y sum f_n(y).
  [[nodiscard]] Measured static_regret(Weighting weighting = Weighting::plain);
  /// The static regret of the losses linearised at the decisions; empty if it is unbounded.
  [[nodiscard]] std::optional<double> linearized_regret(
      Weighting weighting = Weighting::plain) const;

  /// The decision with the least gap, and the last one played, each against its own round's loss.
  [[nodiscard]] const Decision& best() const;
  [[nodiscard]] const Decision& last() const;
  /// The weighted average, against the loss that it would bring about in the last round.
  [[nodiscard]] Decision average();

  /// How far the best response moved in all, and the sum of the drifts a_n if those are known.
  [[nodiscard]] double path_variation() const;
  [[nodiscard]] std::optional<double> budget() const;

  /// Every bound of the theory, or why it does not apply. Searching for the dual residuals is the
  /// costly part, so it can be left out.
  [[nodiscard]] Report report(bool with_average = true);
  [[nodiscard]] std::vector<CurvePoint> curves();

 private:
  std::unique_ptr<Record> record_;
};

/// Lets `learner` play `problem`, and measures every round's gap. Afterwards, or after an
/// exception, the learner can go on from the last whole round. At least one round is played.
Run play(ProblemPtr problem, Learner& learner, const PlayOptions& options = {});

}  // namespace poise
