#include "experts.hpp"
#include "poise/forecast/combiner.hpp"
#include "poise/forecast/hindsight.hpp"
#include "solve.hpp"
#include "state.hpp"
#include "tensor.hpp"

namespace poise::python {
namespace {

ForecastTable table_of(const Tensor& forecasts, const Numbers& targets) {
  if (forecasts.dimensions() != 2) throw InvalidArgument("forecasts must be rounds by experts");
  return {forecasts.view(), targets.view(), forecasts.length(1)};
}

Tuple run(Combiner& combiner, const ArrayLike& given_forecasts, const ArrayLike& given_targets,
          const Observer& observer, double max_seconds) {
  const Tensor forecasts(given_forecasts, "forecasts");
  const Numbers targets(given_targets, "target");
  const ForecastTable table = table_of(forecasts, targets);
  const Tensor predictions(forecasts, 1);
  const Tensor weights(forecasts, 2);
  const Score score =
      combiner.run(table, predictions.view(), weights.view(), observer, max_seconds);
  return nb::make_tuple(predictions.result(), weights.result(), score.rounds, score.loss,
                        score.rows, score.stopped ? name(*score.stopped) : "finished");
}

void bind_combiner(const nb::module_& module) {
  nb::class_<Combiner> bound(
      module, "Combiner",
      "Combines `n` experts' forecasts round by round. The arguments are those of `combine`.");
  bound
      .def(
          "__init__",
          [](Combiner* self, std::int64_t n, std::string_view loss,
             const std::optional<std::string>& method, std::optional<double> quantile) {
            new (self) Combiner(to_count(n, "n"), ForecastLoss(loss, quantile),
                                expert_options(method, nb::none(), {}));
          },
          "n"_a, "loss"_a = "square", "method"_a = nb::none(), "quantile"_a = nb::none())
      .def_prop_ro("n", &Combiner::experts)
      .def_prop_ro("loss", [](const Combiner& self) { return self.loss().name(); })
      .def_prop_ro("quantile", [](const Combiner& self) { return self.loss().quantile(); })
      .def_prop_ro("method", [](const Combiner& self) { return self.options().method; })
      .def_prop_ro(
          "weights", [](Combiner& self) { return to_array(self.weights()); },
          "The weights of a next round in which every expert is awake.")
      .def(
          "ask",
          [](Combiner& self, const ArrayLike& forecasts) {
            return self.ask(Numbers(forecasts, "forecasts").view());
          },
          "forecasts"_a, "Combine one round's forecasts, in which NaN is an expert asleep.")
      .def(
          "tell",
          [](Combiner& self, const ArrayLike& forecasts, const ArrayLike& target) {
            self.tell(Numbers(forecasts, "forecasts").view(), to_number(target, "target"));
          },
          "forecasts"_a, "target"_a, "Learn from one round's forecasts and their target.");
  define_by_state(bound, [](const Combiner& self) {
    return nb::make_tuple(self.experts(), self.loss().name(), self.options().method,
                          self.loss().quantile());
  });
}

std::optional<Tuple> look_back(const Combiner& combiner, const ArrayLike& given_forecasts,
                               const ArrayLike& given_targets) {
  const Tensor forecasts(given_forecasts, "forecasts");
  const Numbers targets(given_targets, "target");
  std::optional<Hindsight> found;
  {
    const nb::gil_scoped_release released;
    found = hindsight(table_of(forecasts, targets), combiner.loss());
  }
  if (!found) return std::nullopt;
  const auto& [uniform_loss, best_expert, best_expert_loss, mix] = *found;
  if (!mix) return nb::make_tuple(uniform_loss, best_expert, best_expert_loss);
  return nb::make_tuple(uniform_loss, best_expert, best_expert_loss, to_array(mix->weights),
                        mix->loss, mix->lower_bound);
}

}  // namespace

void bind_forecast(nb::module_& module) {
  module.attr("LARGEST_FORECAST") = largest_expert_value;
  bind_combiner(module);
  module.def(
      "combine",
      [](Combiner& combiner, const ArrayLike& forecasts, const ArrayLike& target,
         const StopRule& stop, nb::handle report) {
        return run(combiner, forecasts, target, observer_for(report), stop.max_seconds);
      },
      "combiner"_a, "forecasts"_a, "target"_a, "stop"_a, "report"_a.none());
  module.def("hindsight", &look_back);
}

}  // namespace poise::python
