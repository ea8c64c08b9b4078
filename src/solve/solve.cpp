#include "poise/solve/solve.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "poise/core/interrupt.hpp"
#include "solve/checkpoint.hpp"
#include "solve/watch.hpp"

namespace poise {
namespace {

StopRule validated(StopRule stop) {
  for (const auto& [tolerance, label] : {std::pair(stop.tol, "tol"), {stop.atol, "atol"}}) {
    if (tolerance && !(*tolerance >= 0 && *tolerance < infinity)) {
      refuse(label, " is ", *tolerance, "; it must be finite and at least 0");
    }
  }
  if (!stop.tol && !stop.atol) stop.tol = default_tol;
  return stop;
}

class Loop {
 public:
  Loop(const Problem& problem, Method& method, const Options& options)
      : problem_(problem),
        method_(method),
        watch_(options.stop.max_seconds, options.observer),
        stop_(validated(options.stop)),
        traits_(problem.traits()),
        monotone_(problem.constants().monotone),
        identity_(problem, method),
        checkpoint_(stop_.checkpoint, stop_.checkpoint_seconds,
                    std::bind_front(&Loop::visit, this)),
        scale_(traits_.scale) {
    result_.tolerance = promising();
    if (!traits_.stationary) {
      refuse("a problem that drifts has no equilibrium to solve for; use play to track it");
    }
  }

  Result run() && {
    try {
      result_.status = run_to_end();
    } catch (const Interrupt&) {
      if (!salvage()) throw;
      result_.status = Status::interrupted;
    } catch (const std::bad_optional_access&) {
      // A method counts on numbers that its own steps keep finite, and a file need not.
      if (!resumed_) throw;
      refuse(stop_.checkpoint, ": the checkpoint is damaged; delete it to start again");
    }
    result_.seconds = seconds();
    return std::move(result_);
  }

 private:
  Status run_to_end() {
    resumed_ = checkpoint_.open();
    std::optional<Status> status = resumed_ ? resume() : std::nullopt;
    certified_ = status.has_value();
    if (!status) status = limit();
    while (!status) status = step();
    // An unbroken run would not make the certificate below, nor step a method that has failed.
    if (!failed_) checkpoint_.save();
    return !certified_ && certify() == Status::converged ? Status::converged : *status;
  }

  std::optional<Status> step() {
    if (checkpoint_.due()) checkpoint_.save();
    const Work work = method_.step(promising());
    result_.calls += work.calls;
    estimate_ = work.estimate;
    lowest_ = std::min(lowest_, estimate_.value_or(infinity));
    failed_ = work.failure.has_value();
    certified_ = !failed_ && worth_certifying(work);
    if (failed_) return work.failure;
    if (certified_) {
      if (const std::optional<Status> status = certify()) return status;
    } else if (estimate_ && result_.calls >= next_trace_) {
      trace(std::nullopt);
    }
    return limit();
  }

  // After an interrupt inside the caller's function, which may be slow. A point is certified only
  // if that will be quick, and otherwise goes out with the method's estimate, named as one.
  bool salvage() {
    constexpr double quick = 0.03;
    if (result_.calls == 0) return false;
    if (std::max(certifying_seconds_, seconds() / static_cast<double>(result_.calls)) < quick) {
      try {
        certify();
      } catch (const Interrupt&) {
        return propose_unproved();
      }
      return true;
    }
    return propose_unproved();
  }

  bool propose_unproved() {
    if (estimate_ && (result_.x.empty() || *estimate_ < result_.certificate.value / 2)) {
      Candidate candidate = std::move(method_.candidates().front());
      result_.x = std::move(candidate.x);
      result_.point = candidate.kind;
      result_.certificate = {.measure = Measure::estimate, .value = *estimate_, .calls = 0};
    }
    return !result_.x.empty();
  }

  [[nodiscard]] double tolerance_at(double scale) const {
    return std::max(stop_.tol.value_or(0) * scale, stop_.atol.value_or(0));
  }

  // An estimate at or below this may well converge or stall.
  [[nodiscard]] double promising() const { return std::max(tolerance_at(scale_), floor_); }

  [[nodiscard]] double seconds() const { return earlier_seconds_ + watch_.seconds(); }

  // Checks come at geometric intervals, so they cost a vanishing share of a long run. A method that
  // estimates its own error needs them only when the estimate looks good, and rarely otherwise.
  [[nodiscard]] bool worth_certifying(const Work& work) const {
    if (work.polished) return true;
    const Index since = result_.calls - certified_at_;
    if (!work.estimate) return since > certified_at_ / 8;
    if (*work.estimate <= promising()) return since > certified_at_ / 16;
    return since > std::max<Index>(certified_at_, 2048);
  }

  std::optional<Status> certify() {
    const double start = seconds();
    for (Candidate& candidate : method_.candidates()) {
      const Certificate certificate = problem_.certify(candidate.x);
      result_.calls += certificate.calls;
      const double tolerance = tolerance_at(certificate.scale);
      scale_ = certificate.scale;
      floor_ = certificate.floor;
      const bool better = certificate.value < result_.certificate.value;
      if (result_.x.empty() || better || certificate.value <= tolerance) {
        result_.x = std::move(candidate.x);
        result_.point = candidate.kind;
        result_.certificate = certificate;
        result_.tolerance = tolerance;
      }
      if (certificate.value <= tolerance) break;
    }
    certified_at_ = result_.calls;
    certifying_seconds_ = seconds() - start;
    measure_regret();
    lowest_ = result_.certificate.value;
    trace(lowest_);
    return verdict();
  }

  void measure_regret() {
    result_.regret = method_.regret();
    if (result_.regret && monotone_ == Monotone::skew_symmetric) {
      result_.regret_bound = result_.regret->average + traits_.data_error;
    }
  }

  [[nodiscard]] std::optional<Status> verdict() const {
    const Certificate& best = result_.certificate;
    if (best.value <= result_.tolerance) return Status::converged;
    if (best.value <= best.floor) return Status::stalled;
    return std::nullopt;
  }

  void trace(std::optional<double> certificate) {
    result_.trace.push_back(
        {result_.calls, seconds(), certificate, estimate_, result_.regret_bound});
    next_trace_ = result_.calls + result_.calls / 16 + 1;
  }

  std::optional<Status> limit() {
    if (result_.calls >= stop_.max_calls) return Status::call_limit;
    return watch_.check({.calls = result_.calls, .error = lowest_, .tolerance = result_.tolerance});
  }

  void visit(Fields& fields) {
    fields.part("problem", identity_);
    visit_run(fields.within("run"));
    fields.part("method", method_);
  }

  void visit_run(Fields fields) {
    double so_far = seconds();
    fields("seconds", so_far);
    if (fields.loading()) earlier_seconds_ = so_far;
    fields.growing("x", result_.x);
    fields.require(result_.x.empty() || result_.x.size() == problem_.set()->dim());
    fields.choice("point", result_.point, PointKind::best);
    fields("calls", result_.calls);
    fields("regret_bound", result_.regret_bound);
    visit_trace(fields.within("trace"), result_.trace);
    fields("scale", scale_);
    fields("floor", floor_);
    fields("estimate", estimate_);
    fields("lowest", lowest_);
    fields("certified_at", certified_at_);
    fields("next_trace", next_trace_);
  }

  // A file is never trusted for a certificate, and the tolerance may have changed since.
  std::optional<Status> resume() {
    if (result_.x.empty()) return std::nullopt;
    result_.certificate = problem_.certify(result_.x);
    result_.tolerance = tolerance_at(result_.certificate.scale);
    const std::optional<Status> status = verdict();
    if (status) measure_regret();
    return status;
  }

  const Problem& problem_;
  Method& method_;
  Watch watch_;
  const StopRule stop_;
  const Traits traits_;
  const Monotone monotone_;
  ProblemIdentity identity_;
  CheckpointFile checkpoint_;

  Result result_;
  bool resumed_ = false;
  bool certified_ = false;  // since the last step
  bool failed_ = false;
  double scale_;  // these two are the latest certificate's
  double floor_ = 0;
  double earlier_seconds_ = 0;  // before the checkpoint that this run goes on from
  double certifying_seconds_ = 0;
  std::optional<double> estimate_;
  double lowest_ = infinity;
  Index certified_at_ = 0;
  Index next_trace_ = 0;
};

}  // namespace

void Method::visit(Fields& /*fields*/) {
  refuse("this method cannot be saved; leave out the checkpoint");
}

Result solve(const Problem& problem, Method& method, const Options& options) {
  return Loop(problem, method, options).run();
}

}  // namespace poise
