#include "control/refit_loop.hpp"

#include <cmath>

#include "core/vectors.hpp"

namespace poise {
namespace {

// A run with no guarantee is given up after this many rounds without a gain of 1%, or after as many
// as it took to make the last.
constexpr Index least_wait = 200;
constexpr double most_growth = 1e15;

struct Played {
  Vector x;
  Certificate certificate{.measure = Measure::residual};
  double residual = infinity;
  /// By this run, and not read from a file.
  bool measured = false;
};

class Rounds final : public Method {
 public:
  Rounds(Refit& refit, Learner& learner, RefitClock& clock, RefitRules rules)
      : refit_(refit),
        learner_(learner),
        settle_(dynamic_cast<Settle*>(&learner)),
        clock_(clock),
        rules_(rules) {}

  Work step(double target) override {
    clock_.progress.tolerance = target;
    const Index before = residuals_.size();
    std::optional<Status> failure;
    if (!clock_.attempt([&] { failure = play(); })) failure = clock_.halted();
    const double error = rules_.all_rounds ? infinity : estimate();
    return {.calls = residuals_.size() - before, .estimate = error, .failure = failure};
  }

  [[nodiscard]] std::vector<Candidate> candidates() const override {
    const bool averaged = settle_ != nullptr && settle_->in_noise();
    if (kept_.x.empty() || averaged || (rules_.give_last && !overflowed_)) {
      const In next = learner_.ask();
      return {{averaged ? PointKind::average : PointKind::last, {next.begin(), next.end()}}};
    }
    return {{rules_.give_last ? PointKind::last : PointKind::best, kept_.x}};
  }

  void visit(Fields& fields) override {
    fields("learner", learner_);
    fields.part("refit", refit_);
    fields.growing("residuals", residuals_);
    fields.growing("kept", kept_.x);
    fields("kept_residual", kept_.residual);
    fields("kept_certificate", kept_.certificate.value);
    fields("overflowed", overflowed_);
    fields("first_size", first_size_);
    fields("record", record_);
    fields.index("record_at", record_at_, residuals_.size() + 1);
    fields.require(kept_.x.empty() || kept_.x.size() == learner_.ask().size());
    fields.require(kept_.x.empty() || !residuals_.empty());
    if (fields.loading()) clock_.progress.calls = residuals_.size();
  }

  /// The point to give if there is no time to measure another.
  [[nodiscard]] const Played& kept() const { return kept_; }
  Vector take_residuals() { return std::move(residuals_); }

 private:
  [[nodiscard]] double estimate() const {
    return settle_ != nullptr ? settle_->residual() : kept_.certificate.value;
  }

  std::optional<Status> play() {
    x_.assign(learner_.ask().begin(), learner_.ask().end());
    refit_.query(x_, residuals_.size() + 1);
    double residual = std::sqrt(squared_distance(x_, refit_.refitted()));
    if (!(residual < 1e150)) residual = infinity;
    residuals_.push_back(residual);
    if (residual < infinity && (rules_.give_last || residual < kept_.residual)) {
      kept_ = {x_, refit_.grade(x_), residual, true};
    }
    ++clock_.progress.calls;
    clock_.progress.error = kept_.certificate.value;
    overflowed_ = residual == infinity;
    if (overflowed_ && (settle_ == nullptr || kept_.x.empty())) return Status::non_finite;
    if (residuals_.size() == 1) first_size_ = norm(x_) + residual;
    learner_.tell_loss(refit_);
    if (settle_ != nullptr && !refit_.suggestion().empty()) settle_->move_to(refit_.suggestion());
    return verdict();
  }

  std::optional<Status> verdict() {
    const Index rounds = residuals_.size();
    if (refit_.spent(clock_.progress.calls)) return Status::call_limit;
    if (estimate() < 0.99 * record_ || (settle_ != nullptr && settle_->in_noise())) {
      record_ = estimate();
      record_at_ = rounds;
    }
    if (settle_ == nullptr && norm(x_) > most_growth * first_size_) return Status::diverging;
    const Index idle = rounds - record_at_;
    if (idle > 30 && record_ < 1e-13 * norm(kept_.x) && !rules_.all_rounds) return Status::stalled;
    if (rules_.patient || idle <= std::max(least_wait, record_at_)) return std::nullopt;
    if (overflowed_) return Status::non_finite;
    if (record_ < 1e-6 * first_size_) return Status::stalled;
    return growing() ? Status::diverging : Status::cycling;
  }

  // Whether the residuals have grown during the idle rounds, or the points have gone far away.
  [[nodiscard]] bool growing() const {
    const In idle = In(residuals_).subspan(record_at_);
    Vector early(idle.begin(), idle.begin() + static_cast<std::ptrdiff_t>(idle.size() / 4));
    Vector late(idle.end() - static_cast<std::ptrdiff_t>(idle.size() / 4), idle.end());
    return median(late) > 1.5 * median(early) || norm(x_) > 20 * first_size_ + 2 * norm(kept_.x);
  }

  Refit& refit_;
  Learner& learner_;
  Settle* settle_;
  RefitClock& clock_;
  RefitRules rules_;
  Vector x_;
  Vector residuals_;
  Played kept_;
  bool overflowed_ = false;
  double first_size_ = 0;
  double record_ = infinity;
  Index record_at_ = 0;
};

// Grades points on fresh data. It serves one solve, and has no loss of its own to give out.
class RefitProblem final : public Problem {
 public:
  RefitProblem(SetPtr over, Refit& refit, const Rounds& rounds, RefitClock& clock, RefitRules rules)
      : over_(std::move(over)), refit_(refit), rounds_(rounds), clock_(clock), rules_(rules) {}

  [[nodiscard]] const SetPtr& set() const override { return over_; }
  [[nodiscard]] Traits traits() const override { return {.scale = rules_.scale}; }
  [[nodiscard]] std::uint64_t fingerprint() const override { return rules_.fingerprint; }
  [[nodiscard]] std::unique_ptr<Loss> make_loss() const override { return nullptr; }

  [[nodiscard]] Certificate certify(In x) const override {
    const Played& kept = rounds_.kept();
    const bool played = std::equal(x.begin(), x.end(), kept.x.begin(), kept.x.end());
    Certificate found{.measure = Measure::residual, .calls = 0};
    const auto measure = [&] {
      found = refit_.certify(x, played ? std::optional(kept.residual) : std::nullopt);
    };
    if (rules_.exact && played && kept.measured && kept.certificate.value < infinity) {
      found = kept.certificate;
      found.calls = 0;
    } else if (!clock_.attempt(measure) && clock_.saves()) {
      // A checkpoint would take the missing certificate for that of another problem.
      throw Interrupt();  // NOLINT(bugprone-std-exception-baseclass)
    }
    clock_.progress.calls += found.calls;
    found.scale = rules_.scale;
    return found;
  }

 private:
  SetPtr over_;
  Refit& refit_;
  const Rounds& rounds_;
  RefitClock& clock_;
  RefitRules rules_;
};

}  // namespace

Certificate Refit::grade(In x) const {
  const double residual = std::sqrt(squared_distance(x, refitted()));
  if (!(residual < infinity)) return {.measure = Measure::residual};
  const double rounding = epsilon * norm(x);
  return {.measure = Measure::residual, .value = residual + rounding, .floor = 4 * rounding};
}

Certificate Refit::certify(In x, std::optional<double> /*earlier*/) {
  query(x, 0);
  return grade(x);
}

double MapRefit::value(In y) { return squared_distance(y, image_) / 2; }
void MapRefit::gradient(In y, Out g) { add_scaled(y, -1, image_, g); }
void MapRefit::restore(In summary) { copy(summary, image_); }

bool MapRefit::best_response(Out y) {
  copy(image_, y);
  return true;
}

RefitClock::RefitClock(const StopRule& stop, Observer observer)
    : stop_(stop),
      observer_(std::move(observer)),
      watch_(saves() ? infinity : stop.max_seconds, observer_) {
  if (!stop_.tol && !stop_.atol) stop_.tol = default_refit_tol;
}

void RefitClock::check() {
  if (!halted_ || (saves() && halted_ == Status::time_limit)) {
    if (saves() && seconds() >= stop_.max_seconds) halted_ = Status::time_limit;
    const std::optional<Status> status = watch_.check(progress);
    if (!status) return;
    halted_ = status;
    halted_at_ = seconds();
  }
  if (saves() && seconds() < halted_at_ + 0.1) return;
  throw Interrupt();  // NOLINT(bugprone-std-exception-baseclass)
}

RefitResult play_refits(Refit& refit, Learner& learner, RefitClock& clock, RefitRules rules) {
  Rounds rounds(refit, learner, clock, rules);
  const RefitProblem problem(learner.set(), refit, rounds, clock, rules);
  RefitResult result;
  try {
    const auto goes_on = [&](const Progress& /*progress*/) { return !clock.halted(); };
    static_cast<Result&>(result) = solve(problem, rounds, {clock.stop(), goes_on});
  } catch (const Interrupt&) {
    result.x.assign(learner.ask().begin(), learner.ask().end());
    result.certificate.measure = Measure::residual;
    result.calls = clock.progress.calls;
  }
  if (!result.converged()) result.status = clock.halted().value_or(result.status);
  if (result.certificate.value == infinity && !rounds.kept().x.empty()) {
    result.x = rounds.kept().x;
    result.point = rules.give_last ? PointKind::last : PointKind::best;
    result.certificate = rounds.kept().certificate;
  }
  result.seconds = clock.seconds();
  result.residuals = rounds.take_residuals();
  result.last.assign(learner.ask().begin(), learner.ask().end());
  return result;
}

}  // namespace poise
