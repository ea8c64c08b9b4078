// `play`: measures each round and enters it in the record.
#include <cmath>

#include "analysis/record.hpp"
#include "core/vectors.hpp"
#include "poise/core/interrupt.hpp"
#include "solve/watch.hpp"

namespace poise {
namespace {

Setting setting_of(const Problem& problem, const Learner& learner, const PlayOptions& options) {
  const Noise& noise = options.noise;
  return {.traits = problem.traits(),
          .dim = problem.set()->dim(),
          .diameter = problem.set()->diameter(),
          .rule = Rule::of(learner),
          .noisy = noise.random(),
          .biased = noise.bias > 0 || noise.adversary,
          .noise = noise.draw && noise.size == 0 ? infinity : noise.size,
          .risk = options.risk};
}

class Recorder {
 public:
  Recorder(Run::Record& record, Learner& learner, const PlayOptions& options)
      : record_(record),
        options_(options),
        referee_(*record.problem, learner, options.noise, options.first_round),
        response_(record.setting.dim) {}

  void play_round() {
    const double own_weight = referee_.play_round([&] { measure(); });
    enter(own_weight * chosen_weight_);
    if (options_.trace != Detail::totals) trace();
    const Index rounds = record_.totals.rounds;
    if (options_.curves && rounds >= next_snapshot_) {
      record_.snapshots.push_back(record_.totals);
      next_snapshot_ = rounds + rounds / 10 + 1;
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
  const PlayOptions& options_;
  Referee referee_;
  std::unique_ptr<Loss> past_loss_ = record_.problem->make_loss();
  double paid_ = 0;
  Measured gap_;
  Vector response_;
  double response_error_ = 0;
  double chosen_weight_ = 1;
  Index next_snapshot_ = 1;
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

Run::Record::Record(ProblemPtr played, const Learner& learner, const PlayOptions& options)
    : problem(std::move(played)),
      setting(setting_of(*problem, learner, options)),
      user_weights(static_cast<bool>(options.weights)),
      minimizer(problem->set(), setting.traits),
      totals(problem->set()),
      plain_hindsight(*problem->set()),
      best{Vector(setting.dim), {}},
      last(best) {
  if (options.noise.any()) shown.emplace(problem->set());
}

Run play(ProblemPtr problem, Learner& learner, const PlayOptions& options) {
  if (!problem) refuse("the problem is null; give it one");
  if (options.rounds == 0) refuse("rounds is 0; play at least 1");
  if (!(options.risk > 0 && options.risk < 1)) {
    refuse("risk is ", options.risk, "; it must lie between 0 and 1");
  }
  Watch watch(options.max_seconds, options.observer);
  auto record = std::make_unique<Run::Record>(std::move(problem), learner, options);
  Recorder recorder(*record, learner, options);
  reserve(record->trace, options);
  for (Index played = 1; !record->stopped; ++played) {
    try {
      recorder.play_round();
    } catch (const Interrupt&) {
      if (record->totals.rounds == 0) throw;
      recorder.complete_trace();
      record->stopped = Status::interrupted;
      break;
    }
    if (played == options.rounds) break;
    record->stopped = watch.check({.calls = played, .error = record->last.gap.value});
  }
  record->seconds = watch.seconds();
  return Run(std::move(record));
}

}  // namespace poise
