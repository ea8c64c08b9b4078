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

CheckpointFile::CheckpointFile(std::string path, double seconds, Visit visit)
    : path_(std::move(path)), interval_(seconds), visit_(std::move(visit)) {
  if (!(seconds >= 0)) refuse("checkpoint_seconds is ", seconds, "; it must be at least 0");
}

bool CheckpointFile::open() {
  if (path_.empty()) return false;
  std::optional<State> state;
  try {
    state = load_state(path_);
    if (state) {
      Fields fields = Fields::loading_from(*state);
      visit_(fields);
      save_state(*state, path_);
    }
  } catch (const InvalidArgument& error) {
    fail(error);
  }
  next_save_ = Clock::now() + interval_;
  if (!state) save();
  return state.has_value();
}

void CheckpointFile::save() {
  if (path_.empty()) return;
  State state;
  Fields fields = Fields::saving_to(state);
  visit_(fields);
  try {
    save_state(state, path_);
  } catch (const InvalidArgument& error) {
    fail(error);
  }
  next_save_ = Clock::now() + interval_;
}

void CheckpointFile::fail(const std::exception& error) const { refuse(path_, ": ", error.what()); }

bool same_digest(Fields& fields, std::string_view name, std::uint64_t digest) {
  const Vector halves{static_cast<double>(digest >> 32U), static_cast<double>(digest & UINT32_MAX)};
  Vector saved = halves;
  fields(name, saved);
  return saved == halves;
}

// Functions have no fingerprint, so the file also holds one point and what it was certified at.
void ProblemIdentity::visit(Fields& fields) {
  if (!fingerprint_) {
    fingerprint_ = Digest().add(problem_.set()->dim()).add(problem_.fingerprint()).value();
  }
  if (!same_digest(fields, "fingerprint", *fingerprint_)) refuse(other_problem);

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
