#include <nanobind/stl/pair.h>

#include "callback.hpp"
#include "poise/analysis/built_in.hpp"
#include "poise/analysis/diagnose.hpp"
#include "poise/analysis/prescribed.hpp"
#include "poise/analysis/run.hpp"
#include "poise/analysis/views.hpp"
#include "problems.hpp"
#include "solve.hpp"
#include "step.hpp"

namespace poise::python {
namespace {

// Results cross over as tuples of their fields, in the order of the Python class's.

Tuple fields_of(const Measured& measured) {
  return nb::make_tuple(measured.value, measured.error + measured.rounding, measured.proved);
}
Tuple fields_of(const Decision& decision) {
  return nb::make_tuple(to_array(decision.x), fields_of(decision.gap));
}
Tuple fields_of(const Bound& bound) {
  return nb::make_tuple(bound.name, bound.quantity, bound.upper, name(bound.holds), bound.value,
                        bound.measured);
}
Tuple fields_of(const LeftOut& left_out) { return nb::make_tuple(left_out.name, left_out.reason); }
Tuple fields_of(const Witness& witness) {
  return nb::make_tuple(witness.value, to_array(witness.first), to_array(witness.second),
                        to_array(witness.held));
}
Tuple fields_of(const Refutation& refuted) {
  return nb::make_tuple(refuted.claim, refuted.declared, fields_of(refuted.witness));
}
template <class T>
std::vector<Tuple> fields_of(const std::vector<T>& items) {
  std::vector<Tuple> all;
  all.reserve(items.size());
  for (const T& item : items) all.push_back(fields_of(item));
  return all;
}

Weighting weighting_of(bool weighted) { return weighted ? Weighting::weighted : Weighting::plain; }

Noise make_noise(double size, nb::handle draw, nb::handle bias, std::int64_t seed) {
  Noise noise{.size = size, .seed = to_count(seed, "seed")};
  if (!draw.is_none()) {
    noise.draw = [f = Callback(draw, "the noise")](Index round, In x, Out out) {
      f.vector(out, round, x);
    };
  }
  if (PyCallable_Check(bias.ptr()) == 0) {
    noise.bias = to_number(bias, "bias");
  } else {
    noise.adversary = [f = Callback(bias, "the bias")](Index round, In x, In gradient, Out out) {
      f.vector(out, round, x, gradient);
    };
  }
  return noise;
}

Run play_rounds(const ProblemPtr& problem, Learner& learner, const StopRule& stop,
                std::int64_t first_round, const Noise& noise, double risk, nb::handle weights,
                int detail, bool curves, nb::handle report, bool calls_python) {
  PlayOptions options{.rounds = stop.max_calls,
                      .first_round = to_count(first_round, "first_round"),
                      .noise = noise,
                      .risk = risk,
                      .trace = static_cast<Detail>(detail),
                      .curves = curves,
                      .max_seconds = stop.max_seconds,
                      .observer = observer_for(report),
                      .checkpoint = stop.checkpoint};
  if (!weights.is_none()) {
    options.weights = [f = Callback(weights, "the weight")](Index round) {
      return f.number(round);
    };
  }
  return without_gil(!calls_python, [&] { return play(problem, learner, options); });
}

Keywords columns_of(const RunTrace& trace) {
  nb::dict columns;
  const auto add = [&](const std::string& name, const Vector& values) {
    if (!values.empty()) columns[name.c_str()] = to_array(values);
  };
  add("gap", trace.gap);
  for (const auto& [prefix, regrets] :
       {std::pair("", &trace.plain), {"weighted_", &trace.weighted}}) {
    add(prefix + std::string("dynamic_regret"), regrets->dynamic);
    add(prefix + std::string("linearized_regret"), regrets->linearized);
    add(prefix + std::string("static_regret"), regrets->fixed);
  }
  add("x", trace.decisions);
  return nb::borrow<Keywords>(columns);
}

void bind_run(nb::module_& module) {
  nb::class_<Noise>(module, "Noise")
      .def(nb::new_(&make_noise), "size"_a, "draw"_a.none(), "bias"_a, "seed"_a);
  nb::class_<Run>(module, "Run")
      .def_prop_ro("rounds", &Run::rounds)
      .def_prop_ro("seconds", &Run::seconds)
      .def_prop_ro("status",
                   [](const Run& run) { return run.stopped() ? name(*run.stopped()) : "finished"; })
      .def_prop_ro("path_variation", &Run::path_variation)
      .def_prop_ro("budget", &Run::budget)
      .def("trace", [](const Run& run) { return columns_of(run.trace()); })
      .def("dynamic_regret",
           [](const Run& run, bool weighted) {
             return fields_of(run.dynamic_regret(weighting_of(weighted)));
           })
      .def("static_regret",
           [](Run& run, bool weighted) {
             return fields_of(run.static_regret(weighting_of(weighted)));
           })
      .def("linearized_regret",
           [](const Run& run, bool weighted) {
             return run.linearized_regret(weighting_of(weighted));
           })
      .def("best", [](const Run& run) { return fields_of(run.best()); })
      .def("last", [](const Run& run) { return fields_of(run.last()); })
      .def("average", [](Run& run) { return fields_of(run.average()); })
      .def("report",
           [](Run& run, bool with_average) {
             const Report report = run.report(with_average);
             return std::pair(fields_of(report.bounds), fields_of(report.left_out));
           })
      .def("curves", [](Run& run) {
        std::vector<Tuple> all;
        for (const CurvePoint& at : run.curves()) {
          all.emplace_back(nb::make_tuple(at.rounds, at.dynamic_regret, fields_of(at.bounds)));
        }
        return all;
      });
  module.def("play", &play_rounds, "problem"_a, "learner"_a, "stop"_a, "first_round"_a, "noise"_a,
             "risk"_a, "weights"_a.none(), "detail"_a, "curves"_a, "report"_a.none(),
             "calls_python"_a);
}

void bind_views(nb::module_& module) {
  const auto point = [](const ArrayLike& x) { return to_vector(x, "the point"); };
  nb::class_<Views>(module, "Views")
      .def(nb::init<const Problem&, Index>(), nb::keep_alive<1, 2>())
      .def("operator_at",
           [=](Views& self, const ArrayLike& x) { return to_array(self.operator_at(point(x))); })
      .def("phi", [=](Views& self, const ArrayLike& x,
                      const ArrayLike& y) { return self.phi(point(x), point(y)); })
      .def(
          "fixed_point_map",
          [=](Views& self, const ArrayLike& x) { return to_array(self.fixed_point_map(point(x))); })
      .def("gap", [=](Views& self, const ArrayLike& x) { return fields_of(self.gap(point(x))); })
      .def("residuals", [=](Views& self, const ArrayLike& x) {
        const Residuals all = self.residuals(point(x));
        return Tuple(
            nb::make_tuple(fields_of(all.gap), all.variational, all.fixed_point,
                           std::pair(all.dual.lower, all.dual.upper),
                           std::pair(all.dual_variational.lower, all.dual_variational.upper)));
      });
}

Keywords diagnose_problem(const Problem& problem, std::int64_t samples, std::int64_t seed) {
  const Diagnosis found = diagnose(problem, {to_count(samples, "samples"), to_count(seed, "seed")});
  nb::dict fields;
  fields["alpha"] = fields_of(found.alpha);
  fields["beta"] = fields_of(found.beta);
  fields["gamma"] = fields_of(found.gamma);
  fields["mu"] = fields_of(found.mu);
  fields["refuted"] = fields_of(found.refuted);
  fields["regime"] = name(found.regime);
  fields["estimated"] = found.estimated;
  fields["learner"] = found.learner;
  fields["step"] = from_step(found.step);
  fields["curved_set"] = nb::none();
  if (const auto& curved = found.curved_set) {
    fields["curved_set"] = nb::make_tuple(curved->convexity, curved->margin, curved->estimated);
  }
  fields["summary"] = found.summary();
  return nb::borrow<Keywords>(fields);
}

}  // namespace

void bind_analysis(nb::module_& module) {
  bind_run(module);
  bind_views(module);
  module.def("diagnose", &diagnose_problem);
  module.def("prescribed_step", &prescribed_step);
  module.def("built_in_problems", &built_in_problems);
  module.def("built_in_problem", [](std::string_view name) {
    const std::optional<Example> found = built_in_problem(name);
    return found ? std::optional(std::pair(found->problem, to_array(found->x0))) : std::nullopt;
  });
}

}  // namespace poise::python
