// `play`: measures each round and enters it in the record.
#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/record.hpp"
#include "core/vectors.hpp"
#include "poise/core/digest.hpp"
#include "poise/core/interrupt.hpp"
#include "solve/checkpoint.hpp"
#include "solve/watch.hpp"

namespace poise {
namespace {

// Of all that a run can go on only with the same of.
std::uint64_t digest_of(const Rule& rule, const PlayOptions& options) {
  const Noise& noise = options.noise;
  return Digest()
      .add_all(std::array{noise.size, noise.bias, rule.inertia, rule.step.size()})
      .add_all(std::array{!noise.draw, !noise.adversary, !options.weights, options.curves,
                          rule.euclidean})
      .add_all(std::array{rule.kind})
      .add_all(std::array{rule.step.kind()})
      .add_all(std::array{options.trace})
      .add(noise.seed)
      .add(options.first_round)
      .value();
}

class Recorder {
 public:
  Recorder(Run::Record& record, Learner& learner, const PlayOptions& options)
      : record_(record),
        learner_(learner),
        options_(options),
        referee_(*record.problem, learner, options.noise, options.first_round),
        response_(record.setting.dim) {}

  void play_round() {
    const double own_weight = referee_.play_round([&] { measure(); });
    between_rounds_ = false;
    enter(own_weight * chosen_weight_);
    if (options_.trace != Detail::totals) trace();
    const Index rounds = record_.totals.rounds;
    if (options_.curves && rounds >= next_snapshot_) {
      record_.snapshots.push_back(record_.totals);
      next_snapshot_ = rounds + rounds / 10 + 1;
    }
    between_rounds_ = true;
  }

  /// False if an interrupt has cut the last round's entry short.
  [[nodiscard]] bool between_rounds() const { return between_rounds_; }

  void visit(Fields& fields) {
    if (!same_digest(fields, "options", digest_of(record_.setting.rule, options_))) {
      refuse(
          "this checkpoint is of another learner, or of other options; use the same, or name a new "
          "file");
    }
    const Vector before(learner_.ask().begin(), learner_.ask().end());
    const State unchanged = fields.loading() ? learner_.save() : State();
    record_.visit(fields.within("run"), *past_loss_);
    fields.part("referee", referee_);
    fields("first_gap", first_gap_);
    fields("next_snapshot", next_snapshot_);
    fields("learner", learner_);
    if (!fields.loading()) return;
    try {
      check_resumable(before);
    } catch (...) {
      learner_.load(unchanged);
      throw;
    }
  }

  // The static regret calls the caller's code after its round is entered, so an interrupt can leave
  // it unmeasured.
  void complete_trace() {
    if (options_.trace != Detail::full) return;
    record_.trace.plain.fixed.resize(record_.totals.rounds, NAN);
    if (options_.weights) record_.trace.weighted.fixed.resize(record_.totals.rounds, NAN);
  }

 private:
  // The learner may be new, or the very one that was saved. The problem is known by two of its
  // gaps, and the second query also restores what the loss remembers of a drift.
  void check_resumable(In before) {
    const Run::Record& r = record_;
    const auto is_start = [&](In x) { return std::ranges::equal(before, x); };
    if (!is_start(learner_.ask()) && !(r.totals.rounds > 0 && is_start(r.totals.first_x))) {
      refuse("this checkpoint's learner had another start; build it afresh, or name a new file");
    }
    if (r.totals.rounds > options_.rounds) {
      refuse("this checkpoint holds ", r.totals.rounds, " rounds; ask for at least as many");
    }
    if (r.totals.rounds == 0) return;
    if (!has_gap(r.totals.first_x, options_.first_round, first_gap_) ||
        !has_gap(r.last.x, r.last_round, r.last.gap.value)) {
      refuse(other_problem);
    }
  }

  // The margin is for a caller's function whose rounding varies from run to run.
  bool has_gap(In x, Index round, double saved) {
    if (!(record_.problem->set()->violation(x) <= 1e-6 * (1 + norm(x)))) return false;
    CheckedLoss& loss = referee_.loss();
    loss.query(x, round);
    const Measured gap = loss.excess(loss.value(x));
    const double margin = 1e-6 * std::min(gap.value, saved) + 16 * gap.rounding;
    return gap.value == saved || std::abs(gap.value - saved) <= margin;
  }

  // Everything that calls the caller's code, and so may throw, comes before anything is entered.
  void measure() {
    CheckedLoss& loss = referee_.loss();
    paid_ = loss.value(referee_.x());
    gap_ = loss.excess(paid_);
    copy(loss.response(), response_);
    response_error_ = loss.accuracy().distance;
    if (!options_.weights) return;
    chosen_weight_ = options_.weights(referee_.round());
    check_positive(chosen_weight_, "the weight");
  }

  void enter(double weight) {
    Run::Record& r = record_;
    const In x = referee_.x();
    const CheckedLoss& loss = referee_.loss();
    if (weight != 1 && !r.weighted) r.weighted = {r.totals.plain, r.plain_hindsight};
    if (r.weighted) {
      r.weighted->account.add(x, referee_.gradient(), gap_, weight);
      r.weighted->hindsight.add(loss, paid_, weight);
    }
    r.totals.add({x, referee_.gradient(), referee_.shown(), response_, gap_, response_error_,
                  referee_.bias(), loss.drift()});
    r.plain_hindsight.add(loss, paid_, 1);
    if (r.shown) r.shown->record(x, referee_.shown(), weight);
    r.squared_weights += weight * weight;
    r.weighted_bias += weight * referee_.bias();

    r.last_round = referee_.round() - 1;
    copy(x, r.last.x);
    r.last.gap = gap_;
    if (r.totals.rounds == 1) first_gap_ = gap_.value;
    if (r.totals.rounds == 1 || gap_.value + gap_.error < r.best.gap.value + r.best.gap.error) {
      r.best = r.last;
    }
  }

  void trace() {
    RunTrace& trace = record_.trace;
    trace.gap.push_back(gap_.value);
    trace_regrets(Weighting::plain, trace.plain);
    if (options_.weights) trace_regrets(Weighting::weighted, trace.weighted);
    if (options_.trace != Detail::full) return;
    trace.decisions.insert(trace.decisions.end(), referee_.x().begin(), referee_.x().end());
    trace.plain.fixed.push_back(static_regret(Weighting::plain));
    if (options_.weights) trace.weighted.fixed.push_back(static_regret(Weighting::weighted));
  }

  void trace_regrets(Weighting weighting, RunTrace::Regrets& columns) {
    const Account& account = record_.account(weighting);
    columns.dynamic.push_back(account.dynamic.value);
    columns.linearized.push_back(account.ledger.total(response_).value_or(NAN));
  }

  double static_regret(Weighting weighting) {
    return record_.hindsight(weighting)
        .regret(*past_loss_, record_.minimizer, record_.setting.traits.offers)
        .value;
  }

  Run::Record& record_;
  Learner& learner_;
  const PlayOptions& options_;
  Referee referee_;
  std::unique_ptr<Loss> past_loss_ = record_.problem->make_loss();
  double paid_ = 0;
  Measured gap_;
  Vector response_;
  double response_error_ = 0;
  double chosen_weight_ = 1;
  double first_gap_ = 0;
  Index next_snapshot_ = 1;
  bool between_rounds_ = true;
};

void reserve(RunTrace& trace, const PlayOptions& options) {
  if (options.trace == Detail::totals) return;
  // A time limit or an interrupt may end a very long run early, so that one grows as it goes.
  const Index rounds = std::min<Index>(options.rounds, 1U << 22U);
  for (Vector* column : {&trace.gap, &trace.plain.dynamic, &trace.plain.linearized}) {
    column->reserve(rounds);
  }
}

}  // namespace

Run play(ProblemPtr problem, Learner& learner, const PlayOptions& options) {
  if (!problem) refuse("the problem is null; give it one");
  if (options.rounds == 0) refuse("rounds is 0; play at least 1");
  if (!(options.risk > 0 && options.risk < 1)) {
    refuse("risk is ", options.risk, "; it must lie between 0 and 1");
  }
  Watch watch(options.max_seconds, options.observer);
  auto record = std::make_unique<Run::Record>(std::move(problem), learner, options);
  Recorder recorder(*record, learner, options);
  double earlier_seconds = 0;
  CheckpointFile checkpoint(options.checkpoint, options.checkpoint_seconds, [&](Fields& fields) {
    recorder.visit(fields);
    double so_far = earlier_seconds + watch.seconds();
    fields("seconds", so_far);
    if (fields.loading()) earlier_seconds = so_far;
  });
  checkpoint.open();
  reserve(record->trace, options);
  const Index& played = record->totals.rounds;
  while (played < options.rounds && !record->stopped) {
    if (checkpoint.due()) checkpoint.save();
    try {
      recorder.play_round();
    } catch (const Interrupt&) {
      if (played == 0) throw;
      recorder.complete_trace();
      record->stopped = Status::interrupted;
      break;
    }
    if (played == options.rounds) break;
    record->stopped = watch.check({.calls = played, .error = record->last.gap.value});
  }
  if (recorder.between_rounds()) checkpoint.save();
  record->seconds = earlier_seconds + watch.seconds();
  return Run(std::move(record));
}

}  // namespace poise
