#include "solve.hpp"

#include <cmath>

#include "poise/solve/play.hpp"
#include "state.hpp"

namespace poise::python {
namespace {

Keywords to_keywords(const Regret& regret) {
  nb::dict fields;
  fields["by_factor"] = to_array(regret.by_factor);
  fields["total"] = regret.total;
  fields["rounds"] = regret.rounds;
  fields["weight"] = regret.weight;
  fields["average"] = regret.average;
  return nb::borrow<Keywords>(fields);
}

nb::dict to_columns(const std::vector<TracePoint>& trace) {
  nb::dict columns;
  Vector values(trace.size());
  const auto add = [&](const char* name, auto member) {
    for (Index k = 0; k < trace.size(); ++k) {
      values[k] = std::optional<double>(trace[k].*member).value_or(NAN);
    }
    columns[name] = to_array(values);
  };
  add("calls", &TracePoint::calls);
  add("seconds", &TracePoint::seconds);
  add("certificate", &TracePoint::certificate);
  add("estimate", &TracePoint::estimate);
  add("regret_bound", &TracePoint::regret_bound);
  return columns;
}

StopRule make_stop_rule(std::optional<double> tol, std::optional<double> atol,
                        std::optional<double> max_seconds, std::optional<double> max_calls,
                        nb::handle checkpoint) {
  StopRule stop{.tol = tol, .atol = atol};
  if (!checkpoint.is_none()) {
    const nb::object path = nb::module_::import_("poise._files").attr("native_path")(checkpoint);
    stop.checkpoint = nb::cast<nb::bytes>(path).c_str();
  }
  if (max_seconds) stop.max_seconds = *max_seconds;
  if (max_calls && !(*max_calls >= 0)) throw InvalidArgument("max_calls cannot be negative or NaN");
  if (max_calls) stop.max_calls = static_cast<Index>(std::min(*max_calls, 0x1p63));
  return stop;
}

void bind_ledger(nb::module_& module) {
  nb::class_<Ledger> bound(module, "Ledger",
                           "The running sums that give a learner's regret and average decision.");
  define_by_state(bound, [](const Ledger& self) { return nb::make_tuple(self.set()); });
  bound.def(nb::init<SetPtr>(), "over"_a)
      .def(
          "record",
          [](Ledger& self, const ArrayLike& x, const ArrayLike& gradient, double weight) {
            self.record(Numbers(x, "the decision").view(), Numbers(gradient, "the gradient").view(),
                        weight);
          },
          "x"_a, "gradient"_a, "weight"_a = 1.0, "Enter a round in which `x` met `gradient`.")
      .def_prop_ro("rounds", &Ledger::rounds)
      .def_prop_ro(
          "average",
          [](const Ledger& self) -> std::optional<Array> {
            const auto average = self.average();
            return average ? std::optional(to_array(*average)) : std::nullopt;
          },
          "The weighted average of the decisions; None before any has had weight.")
      .def_prop_ro(
          "regret",
          [](const Ledger& self) {
            const auto regret = self.regret();
            return regret ? std::optional(regret->total) : std::nullopt;
          },
          "The linearised regret against the best fixed decision; None before any round has had "
          "weight, or if it is unbounded.");
}

}  // namespace

Keywords to_keywords(const Result& result) {
  nb::dict certificate;
  certificate["measure"] = name(result.certificate.measure);
  certificate["value"] = result.certificate.value;
  nb::dict fields;
  fields["status"] = name(result.status);
  fields["converged"] = result.converged();
  fields["x"] = to_array(result.x);
  fields["point"] = name(result.point);
  fields["certificate"] = certificate;
  fields["tolerance"] = result.tolerance;
  fields["calls"] = result.calls;
  fields["seconds"] = result.seconds;
  fields["regret"] = result.regret ? nb::object(to_keywords(*result.regret)) : nb::none();
  fields["regret_bound"] = result.regret_bound;
  fields["distance_bound"] = result.distance_bound;
  fields["trace"] = to_columns(result.trace);
  fields["summary"] = result.summary();
  return nb::borrow<Keywords>(fields);
}

Observer observer_for(nb::handle report) {
  return [report](const Progress& progress) {
    const nb::gil_scoped_acquire gil;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (!report.is_none()) {
        report(progress.calls, progress.seconds, progress.error, progress.tolerance);
      }
      return true;
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_KeyboardInterrupt)) throw;
      return false;
    }
  };
}

void bind_solve(nb::module_& module) {
  bind_ledger(module);
  nb::class_<StopRule>(module, "StopRule")
      .def(nb::new_(&make_stop_rule), "tol"_a = nb::none(), "atol"_a = nb::none(),
           "max_seconds"_a = nb::none(), "max_calls"_a = nb::none(), "checkpoint"_a = nb::none())
      .def_ro("max_seconds", &StopRule::max_seconds)
      .def_ro("max_calls", &StopRule::max_calls)
      .def_prop_ro("saves", [](const StopRule& stop) { return !stop.checkpoint.empty(); });

  module.def(
      "solve",
      [](const Problem& problem, Learner& learner, const StopRule& stop, nb::handle report,
         bool calls_python) {
        const Result result = without_gil(!calls_python, [&] {
          Play play(problem, learner);
          return solve(problem, play, {stop, observer_for(report)});
        });
        return to_keywords(result);
      },
      "problem"_a, "learner"_a, "stop"_a, "report"_a.none(), "calls_python"_a);
}

}  // namespace poise::python
