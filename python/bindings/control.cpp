#include "control.hpp"

#include <cmath>

#include "callback.hpp"
#include "geometry.hpp"
#include "poise/control/fitted_q.hpp"
#include "poise/control/imitate.hpp"
#include "poise/control/retrain.hpp"
#include "poise/geometry/box.hpp"
#include "state.hpp"

namespace poise::python {
namespace {

using MaybeSet = std::optional<SetPtr>;

nb::object to_tuple(const std::optional<Estimate>& estimate) {
  if (!estimate) return nb::none();
  const std::optional<Interval>& range = estimate->interval;
  return nb::make_tuple(
      estimate->value, range ? nb::object(nb::make_tuple(range->lower, range->upper)) : nb::none());
}

nb::object to_tuple(const std::optional<Stability>& stability) {
  if (!stability) return nb::none();
  nb::list eigenvalues;
  for (const std::complex<double> value : stability->eigenvalues) {
    eigenvalues.append(nb::steal(PyComplex_FromDoubles(value.real(), value.imag())));
  }
  return nb::make_tuple(name(stability->verdict), nb::tuple(eigenvalues), stability->damping,
                        stability->damping_limit, stability->doubt, stability->summary());
}

Keywords refit_keywords(const RefitResult& result) {
  const Keywords fields = to_keywords(result);
  fields["summary"] = result.report;
  fields["residuals"] = to_array(result.residuals);
  fields["last"] = to_array(result.last);
  return fields;
}

Keywords keywords_of(const ImitationResult& result) {
  const Keywords fields = refit_keywords(result);
  fields["stability"] = to_tuple(result.stability);
  fields["policy"] = Policy(result.policy);
  fields["gap"] = to_tuple(result.gap);
  fields["dynamic_regret"] = to_tuple(result.dynamic_regret);
  fields["reward"] = to_tuple(result.reward);
  fields["expert_reward"] = to_tuple(result.expert_reward);
  fields["cloning_reward"] = to_tuple(result.cloning_reward);
  fields["expert_queries"] = result.expert_queries;
  Vector table;
  for (const ImitationRound& round : result.rounds) {
    table.insert(table.end(), {round.gap.value, round.reward.value, round.expert_share,
                               static_cast<double>(round.expert_queries)});
    table.insert(table.end(), round.weights.begin(), round.weights.end());
  }
  fields["rounds"] = to_array(table);
  return fields;
}

Keywords keywords_of(const FittedQResult& result) {
  const Keywords fields = refit_keywords(result);
  fields["policy"] = Policy(result.policy);
  fields["fit"] = result.fit == FittedQFit::averager ? "averager" : "least-squares";
  fields["reward"] = to_tuple(result.reward);
  fields["dead_ends"] = result.dead_ends;
  return fields;
}

// Six numbers for each: state, action, next state, probability, reward and whether it ends.
std::vector<MdpOutcome> to_outcomes(const ArrayLike& table) {
  const Numbers numbers(table, "the transitions");
  std::vector<MdpOutcome> outcomes;
  outcomes.reserve(numbers.view().size() / 6);
  const auto index = [](double value) {
    if (!(value >= 0 && value < 1e15 && value == std::floor(value))) {
      throw InvalidArgument("a transition names the state or action " + std::to_string(value) +
                            "; number them with whole numbers from 0");
    }
    return static_cast<Index>(value);
  };
  for (In row = numbers.view(); row.size() >= 6; row = row.subspan(6)) {
    outcomes.push_back({index(row[0]), index(row[1]), index(row[2]), row[3], row[4], row[5] != 0});
  }
  return outcomes;
}

void bind_models(nb::module_& module) {
  nb::class_<TabularMDP>(module, "TabularMDP")
      .def("__init__",
           [](TabularMDP* self, Index states, Index actions, const ArrayLike& outcomes,
              const ArrayLike& start, Index horizon) {
             new (self) TabularMDP(states, actions, to_outcomes(outcomes),
                                   Numbers(start, "the start").copy(), horizon);
           })
      .def("expected_return",
           [](const TabularMDP& self, const ArrayLike& policy) {
             return self.expected_return(Numbers(policy, "the policy").view());
           })
      .def("optimal_actions", [](const TabularMDP& self, double discount) {
        return without_gil(true, [&] { return self.optimal_actions(discount); });
      });

  using Maybe = const std::optional<Matrix>&;
  nb::class_<LinearQuadratic>(module, "LinearQuadratic")
      .def(
          "__init__",
          [](LinearQuadratic* self, const Matrix& a, const Matrix& b, Maybe q, Maybe r, Maybe noise,
             Maybe start,
             Index horizon) { new (self) LinearQuadratic({a, b, q, r, noise, start, horizon}); },
          "a"_a, "b"_a, "q"_a.none(), "r"_a.none(), "noise"_a.none(), "start"_a.none(), "horizon"_a)
      .def("optimal_gain",
           [](const LinearQuadratic& self) {
             return to_array(without_gil(true, [&] { return self.optimal_gain(); }).values());
           })
      .def("cost", &LinearQuadratic::cost);
}

SetPtr set_for(const MaybeSet& over, Index n) {
  return stretched(over.value_or(std::make_shared<Box>(Vector{-infinity}, Vector{infinity})), n);
}

void bind_retraining(nb::module_& module) {
  module.def(
      "retrain",
      [](nb::handle function, const ArrayLike& x0, const MaybeSet& over, const std::string& method,
         std::optional<double> damping, bool stability, const StopRule& stop, Index max_noisy_calls,
         nb::handle report) {
        const Callback callback(function, "the refit");
        const Vector start = Numbers(x0, "w0").copy();
        const RetrainResult result =
            retrain([&](In x, Out image) { callback.vector(image, x); }, start,
                    {method, damping, set_for(over, start.size()), stability, stop, max_noisy_calls,
                     observer_for(report)});
        const Keywords fields = refit_keywords(result);
        fields["stability"] = to_tuple(result.stability);
        fields["noise"] = result.noise;
        return fields;
      },
      "refit"_a, "x0"_a, "over"_a.none(), "method"_a, "damping"_a.none(), "stability"_a, "stop"_a,
      "max_noisy_calls"_a, "report"_a.none());

  nb::class_<Settle> settle(module, "Settle");
  define_by_state(
      settle, [](const Settle& self) { return nb::make_tuple(to_array(self.ask()), self.set()); });
  settle
      .def(
          "__init__",
          [](Settle* self, const ArrayLike& x0, const MaybeSet& over) {
            const Numbers start(x0, "w0");
            new (self) Settle(set_for(over, start.view().size()), start.view());
          },
          "x0"_a, "over"_a.none())
      .def("ask", [](const Settle& self) { return to_array(self.ask()); })
      .def("tell",
           [](Settle& self, const ArrayLike& refit) {
             self.tell_refit(Numbers(refit, "the refit").view());
           })
      .def_prop_ro("best", [](const Settle& self) { return to_array(self.best()); })
      .def_prop_ro("rounds", &Settle::rounds)
      .def_prop_ro("residual", &Settle::residual)
      .def_prop_ro("noise", &Settle::noise)
      .def_prop_ro("in_noise", &Settle::in_noise)
      .def("stability", [](const Settle& self) { return to_tuple(self.stability()); });
}

template <class Work>
Keywords run_natively(const Work& work) {
  return keywords_of(without_gil(true, work));
}

void bind_imitation(nb::module_& module) {
  const auto make = [](const std::string& method, std::optional<bool> softmax,
                       std::optional<Index> rounds, std::optional<double> ridge, double mixing,
                       std::optional<double> damping, std::optional<double> step,
                       const MaybeArray& x0, bool stability, const StopRule& stop,
                       nb::handle report) {
    std::optional<PolicyKind> kind;
    if (softmax) kind = *softmax ? PolicyKind::softmax : PolicyKind::linear;
    return ImitationOptions{method,
                            kind,
                            rounds,
                            ridge,
                            mixing,
                            damping,
                            step,
                            to_vector(x0, "x0"),
                            stability,
                            stop,
                            observer_for(report)};
  };
  using Given = const ImitationOptions&;
  nb::class_<ImitationOptions>(module, "ImitationOptions")
      .def(nb::new_(make), "method"_a, "softmax"_a.none(), "rounds"_a.none(), "ridge"_a.none(),
           "mixing"_a, "damping"_a.none(), "step"_a.none(), "x0"_a.none(), "stability"_a, "stop"_a,
           "report"_a.none())
      .def("on_table",
           [](Given options, const TabularMDP& mdp, const ArrayLike& expert,
              const Matrix& features) {
             const Numbers policy(expert, "the expert");
             return run_natively([&] { return imitate(mdp, policy.view(), features, options); });
           })
      .def("on_system",
           [](Given options, const LinearQuadratic& system, const Matrix& gain,
              const Matrix& features) {
             return run_natively([&] { return imitate(system, gain, features, options); });
           })
      .def(
          "on_samples",
          [](Given options, const Policy& blank, nb::handle world, nb::handle collect,
             Index episodes, Index horizon, std::uint64_t seed) {
            return keywords_of(
                imitate(source_of(blank, world, collect), {episodes, horizon, seed}, options));
          },
          "blank"_a, "world"_a, "collect"_a.none(), "episodes"_a, "horizon"_a, "seed"_a);
}

void bind_fitted_q(nb::module_& module) {
  const auto make = [](double discount, std::optional<bool> averager, double ridge,
                       std::optional<double> temperature, const MaybeArray& weights,
                       const std::string& method, std::optional<double> damping,
                       const MaybeArray& x0, const StopRule& stop, nb::handle report) {
    std::optional<FittedQFit> fit;
    if (averager) fit = *averager ? FittedQFit::averager : FittedQFit::least_squares;
    return FittedQOptions{discount,
                          fit,
                          ridge,
                          temperature,
                          to_vector(weights, "weights"),
                          method,
                          damping,
                          to_vector(x0, "x0"),
                          stop,
                          observer_for(report)};
  };
  using Given = const FittedQOptions&;
  nb::class_<FittedQOptions>(module, "FittedQOptions")
      .def(nb::new_(make), "discount"_a, "averager"_a.none(), "ridge"_a, "temperature"_a.none(),
           "weights"_a.none(), "method"_a, "damping"_a.none(), "x0"_a.none(), "stop"_a,
           "report"_a.none())
      .def("on_table",
           [](Given options, const TabularMDP& mdp, const Matrix& features) {
             return run_natively([&] { return fitted_q(mdp, features, options); });
           })
      .def("on_log",
           [](Given options, const ArrayLike& table, Index actions, const Matrix& features) {
             const std::vector<MdpOutcome> log = to_outcomes(table);
             return run_natively([&] { return fitted_q(log, actions, features, options); });
           })
      .def(
          "on_samples",
          [](Given options, const Policy& blank, nb::handle world, nb::handle collect,
             Index episodes, Index horizon, std::uint64_t seed, Index rounds) {
            return keywords_of(fitted_q(source_of(blank, world, collect), {episodes, horizon, seed},
                                        rounds, options));
          },
          "blank"_a, "world"_a, "collect"_a.none(), "episodes"_a, "horizon"_a, "seed"_a,
          "rounds"_a);
}

}  // namespace

void bind_control(nb::module_& module) {
  bind_rollouts(module);
  bind_models(module);
  bind_retraining(module);
  bind_imitation(module);
  bind_fitted_q(module);
}

}  // namespace poise::python
