#include <nanobind/stl/variant.h>

#include "poise/games/built_in.hpp"
#include "poise/games/nfg.hpp"
#include "poise/games/solve_tree.hpp"
#include "solve.hpp"
#include "step.hpp"

namespace poise::python {
namespace {

template <class Game>
Keywords solve_any_game(const Game& game, const std::variant<std::string, Learner*>& method,
                        const std::optional<RegularizerPtr>& mirror, const StepLike& step,
                        int threads, const StopRule& stop, nb::handle report) {
  GameOptions options{.learner = {.step = to_step(step)},
                      .threads = threads,
                      .stop = stop,
                      .observer = observer_for(report)};
  if (mirror) options.learner.mirror = *mirror;
  Learner* const* const learner = std::get_if<Learner*>(&method);
  if (learner == nullptr) options.method = std::get<std::string>(method);
  const auto result = [&] {
    const nb::gil_scoped_release no_gil;
    return learner != nullptr ? solve_game(game, **learner, options) : solve_game(game, options);
  }();
  Keywords fields = to_keywords(result);
  fields["row"] = to_array(result.row);
  fields["column"] = to_array(result.column);
  fields["value"] = result.value;
  fields["lower"] = result.lower;
  fields["upper"] = result.upper;
  fields["gap"] = result.gap;
  if constexpr (std::is_same_v<Game, GameTree>) fields["exploitability"] = result.exploitability;
  return fields;
}

template <class Game>
void define_solve_game(nb::module_& module) {
  module.def("solve_game", &solve_any_game<Game>, "payoffs"_a, "method"_a, "mirror"_a.none(),
             "step"_a.none(), "threads"_a, "stop"_a, "report"_a.none());
}

}  // namespace

void bind_games(nb::module_& module) {
  nb::class_<Payoffs>(module, "Payoffs")
      .def(nb::new_([](const Matrix& matrix, double error) {
             return Payoffs{.matrix = matrix, .error = error};
           }),
           "matrix"_a, "error"_a = 0.0)
      .def(
          "check", [](const Payoffs& self) { const MatrixGame game(self); },
          nb::call_guard<nb::gil_scoped_release>())
      .def_ro("row_labels", &Payoffs::row_labels)
      .def_ro("column_labels", &Payoffs::column_labels);
  module.attr("MOST_STRATEGIES") = most_strategies;
  module.def("parse_nfg", &parse_nfg, nb::call_guard<nb::gil_scoped_release>());
  module.def("built_in_games", &built_in_games);
  module.def("built_in_game", &built_in_game);
  define_solve_game<Payoffs>(module);
  define_solve_game<GameTree>(module);
}

}  // namespace poise::python
