#include "poise/solve/result.hpp"

#include <algorithm>
#include <array>

#include "core/check.hpp"

namespace poise {
namespace {

struct Wording {
  std::string_view name;
  std::string_view outcome;
  std::string_view remedy;
};

const Wording& wording(Status status) {
  static constexpr std::array<Wording, 8> by_status{{
      {"converged", "Converged", ""},
      {"time_limit", "Stopped at the time limit", "Raise max_seconds, or loosen tol."},
      {"call_limit", "Stopped at the limit on calls", "Raise max_calls, or loosen tol."},
      {"stalled", "Stalled at the limit of rounding",
       "The numbers do not carry enough digits for this tolerance: loosen it. If the error is "
       "still large, look for a jump or noise in the operator."},
      {"interrupted", "Interrupted", "This is the best point so far."},
      {"cycling", "Stopped, as the points were cycling",
       "The operator may be noisy or not monotone: state its noise, or try another start."},
      {"diverging", "Stopped, as the points were diverging",
       "There may be no solution: check the signs in the operator, or bound the set."},
      {"non_finite", "Stopped, as the operator gave values that are not finite",
       "Start where it is finite, or shrink the set to where it is defined."},
  }};
  return by_status.at(static_cast<Index>(status));
}

// Whether a long run's error fell by under a hundredth in the last nine tenths of its calls.
bool is_stuck(const Result& result) {
  const auto early = [&](const TracePoint& point) {
    return 10 * point.calls <= result.calls &&
           point.estimate.value_or(point.certificate.value_or(infinity)) <
               1.01 * result.trace.back().estimate.value_or(result.certificate.value);
  };
  return result.calls >= 10'000 && std::ranges::any_of(result.trace, early);
}

std::string_view remedy(const Result& result) {
  const bool limited = result.status == Status::call_limit || result.status == Status::time_limit;
  return limited && is_stuck(result)
             ? "The error stopped falling early on, so a higher limit may not help. There may be "
               "no solution, or the problem may be ill-conditioned or not monotone."
             : wording(result.status).remedy;
}

}  // namespace

std::string_view name(Status status) { return wording(status).name; }

std::string_view name(PointKind kind) {
  static constexpr std::array<std::string_view, 4> names{"last", "average", "vertex", "best"};
  return names.at(static_cast<Index>(kind));
}

std::string Result::summary() const {
  std::string_view measure = name(certificate.measure);
  if (certificate.measure == Measure::gap_bound) measure = "bound on the gap";
  if (certificate.measure == Measure::estimate) measure = "unproved estimate of the error";
  if (certificate.measure == Measure::residual_bound) measure = "probable bound on the residual";
  std::string text =
      concat(wording(status).outcome, ": ", measure, " ", to_text(certificate.value, 2),
             ", tolerance ", to_text(tolerance, 2), " (", calls,
             calls == 1 ? " call, " : " calls, ", to_text(seconds, seconds < 100 ? 2 : 6), " s).");
  // The factor keeps a bound that is rounded to two digits a bound.
  if (distance_bound) {
    text += concat("\nThe solution is within ", to_text(1.05 * *distance_bound, 2),
                   " of x, if the problem's constants hold.");
  }
  if (regret) {
    text += concat("\nRegret ", to_text(regret->total, 4), " in ", regret->rounds, " rounds");
    if (regret->weight != static_cast<double>(regret->rounds)) {
      text += concat(" of total weight ", to_text(regret->weight, 6));
    }
    if (regret_bound) {
      text += concat(", which bounds the gap of the average by ", to_text(*regret_bound, 2));
    }
    text += '.';
  }
  if (!converged()) text += concat("\n", remedy(*this));
  return text;
}

}  // namespace poise
