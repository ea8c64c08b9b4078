#include "poise/solve/solve.hpp"

#include <algorithm>

#include "core/check.hpp"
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
        promising_(tolerance_at(traits_.scale)) {
    result_.tolerance = promising_;
    if (!traits_.stationary) {
      refuse("a problem that drifts has no equilibrium to solve for; use play to track it");
    }
  }

  Result run() && {
    std::optional<Status> status = limit();
    bool certified = false;
    while (!status) {
      const Work work = method_.step(promising_);
      result_.calls += work.calls;
      estimate_ = work.estimate;
      if (estimate_) lowest_ = std::min(lowest_, *estimate_);

      if (work.failure) {
        status = work.failure;
      } else if (worth_certifying(work)) {
        status = certify();
        certified = status.has_value();
      } else if (estimate_ && result_.calls >= next_trace_) {
        trace(std::nullopt);
      }
      if (!status) status = limit();
    }
    if (!certified && certify() == Status::converged) status = Status::converged;
    result_.status = *status;
    result_.seconds = watch_.seconds();
    return std::move(result_);
  }

 private:
  [[nodiscard]] double tolerance_at(double scale) const {
    return std::max(stop_.tol.value_or(0) * scale, stop_.atol.value_or(0));
  }

  // Checks come at geometric intervals, so they cost a vanishing share of a long run. A method that
  // estimates its own error needs them only when the estimate looks good, and rarely otherwise.
  [[nodiscard]] bool worth_certifying(const Work& work) const {
    if (work.polished) return true;
    const Index since = result_.calls - certified_at_;
    if (!work.estimate) return since > certified_at_ / 8;
    if (*work.estimate <= promising_) return since > certified_at_ / 16;
    return since > std::max<Index>(certified_at_, 2048);
  }

  std::optional<Status> certify() {
    for (Candidate& candidate : method_.candidates()) {
      const Certificate certificate = problem_.certify(candidate.x);
      result_.calls += certificate.calls;
      const double tolerance = tolerance_at(certificate.scale);
      promising_ = std::max(tolerance, certificate.floor);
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
    result_.regret = method_.regret();
    if (result_.regret && traits_.constants.monotone == Monotone::skew_symmetric) {
      result_.regret_bound = result_.regret->average + traits_.data_error;
    }
    const Certificate& best = result_.certificate;
    lowest_ = best.value;
    trace(best.value);
    if (best.value <= result_.tolerance) return Status::converged;
    if (best.value <= best.floor) return Status::stalled;
    return std::nullopt;
  }

  void trace(std::optional<double> certificate) {
    result_.trace.push_back(
        {result_.calls, watch_.seconds(), certificate, estimate_, result_.regret_bound});
    next_trace_ = result_.calls + result_.calls / 16 + 1;
  }

  std::optional<Status> limit() {
    if (result_.calls >= stop_.max_calls) return Status::call_limit;
    return watch_.check({.calls = result_.calls, .error = lowest_, .tolerance = result_.tolerance});
  }

  const Problem& problem_;
  Method& method_;
  Watch watch_;
  const StopRule stop_;
  const Traits traits_;

  Result result_;
  double promising_;  // an estimate at or below this may well converge or stall
  std::optional<double> estimate_;
  double lowest_ = infinity;
  Index certified_at_ = 0;
  Index next_trace_ = 0;
};

}  // namespace

Result solve(const Problem& problem, Method& method, const Options& options) {
  return Loop(problem, method, options).run();
}

}  // namespace poise
