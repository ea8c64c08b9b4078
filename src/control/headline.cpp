#include "control/headline.hpp"

#include "core/check.hpp"

namespace poise {
namespace {

std::string_view outcome_of(Status status) {
  switch (status) {
    case Status::converged:
      return "Converged";
    case Status::time_limit:
      return "Stopped at the time limit";
    case Status::call_limit:
      return "Stopped at the limit on refits";
    case Status::stalled:
      return "Stalled at the accuracy of the fit";
    case Status::interrupted:
      return "Interrupted";
    case Status::cycling:
      return "Stopped, as the refits were not settling";
    case Status::diverging:
      return "Stopped, as the refits were diverging";
    case Status::non_finite:
      break;
  }
  return "Stopped, as a refit was not finite";
}

}  // namespace

std::string headline(const Result& result) {
  const bool estimated = result.certificate.measure == Measure::estimate;
  const std::string_view outcome = outcome_of(result.status);
  if (result.certificate.value == infinity) return concat(outcome, ", before x was measured.");
  return concat(outcome, ": a refit moves x by ", estimated ? "an estimated " : "",
                to_text(result.certificate.value, 2), estimated ? " at most" : "",
                result.tolerance > 0 ? concat(", tolerance ", to_text(result.tolerance, 2)) : "",
                " (", result.calls, result.calls == 1 ? " refit, " : " refits, ",
                to_text(result.seconds, result.seconds < 100 ? 2 : 6), " s).");
}

}  // namespace poise
