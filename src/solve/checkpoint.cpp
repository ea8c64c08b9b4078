#include "solve/checkpoint.hpp"

#include <algorithm>
#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/core/digest.hpp"
#include "poise/core/state_file.hpp"

namespace poise {
namespace {

// The margin is for a caller's function whose rounding varies from run to run.
bool agrees(const Certificate& now, double saved) {
  const bool sampled = now.measure == Measure::estimate || now.measure == Measure::residual_bound;
  return sampled || now.value == saved ||
         std::abs(now.value - saved) <= 1e-6 * std::min(now.value, saved) + 16 * now.floor;
}

}  // namespace

CheckpointFile::CheckpointFile(const StopRule& stop, const Problem& problem, Method& method)
    : path_(stop.checkpoint),
      interval_(stop.checkpoint_seconds),
      problem_(problem),
      method_(method) {
  if (!(stop.checkpoint_seconds >= 0)) {
    refuse("checkpoint_seconds is ", stop.checkpoint_seconds, "; it must be at least 0");
  }
}

bool CheckpointFile::open(const Visit& run) {
  if (path_.empty()) return false;
  fingerprint_ = Digest().add(problem_.set()->dim()).add(problem_.fingerprint()).value();
  std::optional<State> state;
  try {
    state = load_state(path_);
    if (state) {
      visit(Fields::loading_from(*state), run);
      save_state(*state, path_);
    }
  } catch (const InvalidArgument& error) {
    fail(error);
  }
  next_save_ = Clock::now() + interval_;
  if (!state) save(run);
  return state.has_value();
}

void CheckpointFile::save(const Visit& run) {
  if (path_.empty()) return;
  State state;
  visit(Fields::saving_to(state), run);
  try {
    save_state(state, path_);
  } catch (const InvalidArgument& error) {
    fail(error);
  }
  next_save_ = Clock::now() + interval_;
}

void CheckpointFile::visit(Fields fields, const Visit& run) {
  visit_problem(fields.within("problem"));
  Fields own = fields.within("run");
  run(own);
  fields.part("method", method_);
}

// Functions have no fingerprint, so the file also holds one point and what it was certified at.
void CheckpointFile::visit_problem(Fields fields) {
  const Vector halves{static_cast<double>(fingerprint_ >> 32U),
                      static_cast<double>(fingerprint_ & UINT32_MAX)};
  Vector saved = halves;
  fields("fingerprint", saved);
  if (saved != halves) refuse(other_problem);

  Vector witness(problem_.set()->dim());
  if (!fields.loading()) witness = std::move(method_.candidates().front().x);
  fields("witness", witness);
  if (fields.loading() && !(problem_.set()->violation(witness) <= 1e-6 * (1 + norm(witness)))) {
    refuse(other_problem);
  }
  const Certificate certificate = problem_.certify(witness);
  double value = certificate.value;
  fields("certificate", value);
  if (fields.loading() && !agrees(certificate, value)) refuse(other_problem);
}

void CheckpointFile::fail(const std::exception& error) const { refuse(path_, ": ", error.what()); }

void visit_trace(Fields fields, std::vector<TracePoint>& trace) {
  std::vector<Index> calls(trace.size());
  std::transform(trace.begin(), trace.end(), calls.begin(), std::mem_fn(&TracePoint::calls));
  fields.indices("calls", calls, SIZE_MAX);
  trace.resize(calls.size());
  for (Index k = 0; k < trace.size(); ++k) trace[k].calls = calls[k];

  Vector values(trace.size());
  const auto column = [&](std::string_view name, auto member) {
    for (Index k = 0; k < trace.size(); ++k) {
      values[k] = std::optional<double>(trace[k].*member).value_or(NAN);
    }
    fields(name, values);
    for (Index k = 0; k < trace.size(); ++k) {
      if (!std::isnan(values[k])) trace[k].*member = values[k];
    }
  };
  column("seconds", &TracePoint::seconds);
  column("certificate", &TracePoint::certificate);
  column("estimate", &TracePoint::estimate);
  column("regret_bound", &TracePoint::regret_bound);
}

}  // namespace poise
