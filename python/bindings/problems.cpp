#include <algorithm>
#include <array>

#include "callback.hpp"
#include "poise/problems/quadratic.hpp"
#include "poise/problems/reductions.hpp"
#include "problems.hpp"

namespace poise::python {
namespace {

constexpr std::array<std::string_view, 4> monotone_names{"unknown", "gradient", "bifunction",
                                                         "skew-symmetric"};

Constants make_constants(std::optional<double> alpha, std::optional<double> beta,
                         std::optional<double> gamma, std::optional<double> mu,
                         std::string_view monotone) {
  const auto* const found = std::find(monotone_names.begin(), monotone_names.end(), monotone);
  if (found == monotone_names.end()) {
    throw InvalidArgument("monotone is '" + std::string(monotone) +
                          "'; choose gradient, bifunction or skew-symmetric, or leave it out");
  }
  return {alpha, beta, gamma, mu, static_cast<Monotone>(found - monotone_names.begin())};
}

// These give an empty std::function for None. What is asked of them comes last.

template <class... Arguments>
std::function<double(Arguments...)> giving_number(nb::handle function, const char* result) {
  if (function.is_none()) return {};
  return [f = Callback(function, result)](Arguments... given) { return f.number(given...); };
}

template <class... Arguments>
std::function<void(Arguments..., Out)> giving_vector(nb::handle function, const char* result) {
  if (function.is_none()) return {};
  return [f = Callback(function, result)](Arguments... given, Out out) { f.vector(out, given...); };
}

ProblemPtr share(Bifunction problem) { return std::make_shared<Bifunction>(std::move(problem)); }

ProblemPtr make_bifunction(SetPtr over, nb::handle value, nb::handle gradient,
                           nb::handle best_response, const Constants& constants,
                           nb::handle equilibrium) {
  return share({std::move(over),
                {.value = giving_number<In, In>(value, "the value"),
                 .gradient = giving_vector<In, In>(gradient, "the gradient"),
                 .best_response = giving_vector<In>(best_response, "the best response")},
                constants,
                to_vector(equilibrium, "equilibrium")});
}

// The world is x followed by the round.
ProblemPtr make_predictable(const SetPtr& over, nb::handle value, nb::handle gradient,
                            nb::handle best_response, const Constants& constants,
                            nb::handle budget) {
  const auto x = [](In world) { return world.first(world.size() - 1); };
  const auto n = [](In world) { return static_cast<Index>(world.back()); };
  Callbacks callbacks{.observe =
                          [](In decision, Index round, Out world) {
                            std::copy(decision.begin(), decision.end(), world.begin());
                            world.back() = static_cast<double>(round);
                          },
                      .world_size = over->dim() + 1,
                      .drifts = true,
                      .budget = giving_number<Index>(budget, "the budget")};
  if (const auto f = giving_number<Index, In, In>(value, "the value")) {
    callbacks.value = [=](In world, In y) { return f(n(world), x(world), y); };
  }
  if (const auto f = giving_vector<Index, In, In>(gradient, "the gradient")) {
    callbacks.gradient = [=](In world, In y, Out g) { f(n(world), x(world), y, g); };
  }
  if (const auto f = giving_vector<Index, In>(best_response, "the best response")) {
    callbacks.best_response = [=](In world, Out y) { f(n(world), x(world), y); };
  }
  return share({over, std::move(callbacks), constants});
}

ProblemPtr make_quadratic(SetPtr over, const Matrix& hessian, const Matrix& coupling,
                          nb::handle linear, nb::handle drift, nb::handle equilibrium,
                          int threads) {
  QuadraticTerms terms{hessian, coupling, to_vector(linear, "linear")};
  terms.drift = nb::isinstance<Matrix>(drift) ? drift_by_rows(nb::cast<Matrix>(drift))
                                              : giving_vector<Index>(drift, "the drift");
  const Vector known = to_vector(equilibrium, "equilibrium");
  const nb::gil_scoped_release no_gil;
  return std::make_shared<Quadratic>(std::move(over), std::move(terms), known, threads);
}

poise::Function function_of(nb::handle value, nb::handle gradient) {
  return {giving_number<In>(value, "the value"), giving_vector<In>(gradient, "the gradient")};
}

void bind_reductions(nb::module_& module) {
  using Number = std::optional<double>;
  using Maybe = std::optional<nb::object>;
  const auto or_none = [](const Maybe& given) { return given.value_or(nb::none()); };
  module.def("variational_inequality", [=](const SetPtr& over, nb::handle f, Number lipschitz,
                                           Number mu, const Maybe& penalty,
                                           const Maybe& penalty_gradient) {
    const Map image = giving_vector<In>(f, "the operator's value");
    if (!penalty && !penalty_gradient) {
      return share(variational_inequality(over, image, {lipschitz, mu}));
    }
    return share(mixed_variational_inequality(
        over, image, function_of(or_none(penalty), or_none(penalty_gradient)), {lipschitz, mu}));
  });
  module.def("fixed_point_problem", [](const SetPtr& over, nb::handle map, Number lipschitz) {
    return share(fixed_point_problem(over, giving_vector<In>(map, "the map's value"), lipschitz));
  });
  module.def("minimization", [=](const SetPtr& over, const Maybe& value, const Maybe& gradient,
                                 Number alpha, Number gamma) {
    return share(minimization(over, function_of(or_none(value), or_none(gradient)), alpha, gamma));
  });
  module.def("saddle_point", [=](const SetPtr& minimizer, const SetPtr& maximizer,
                                 const Maybe& value, const Maybe& in_u, const Maybe& in_v) {
    return share(saddle_point(minimizer, maximizer,
                              {giving_number<In, In>(or_none(value), "the value"),
                               giving_vector<In, In>(or_none(in_u), "the gradient in u"),
                               giving_vector<In, In>(or_none(in_v), "the gradient in v")}));
  });
}

void bind_loss(nb::module_& module) {
  const auto point = [](const OwnedLoss& self, const ArrayLike& y) {
    return checked_point(*self.problem->set(), Numbers(y, "y").view(), "y");
  };
  nb::class_<OwnedLoss>(module, "Loss", "The loss f_x of one decision x, from `Problem.loss`.")
      .def("__init__",
           [](OwnedLoss* self, const ProblemPtr& problem, const ArrayLike& x, std::int64_t round) {
             OwnedLoss made{problem, CheckedLoss(*problem)};
             made.loss.query(checked_point(*problem->set(), Numbers(x, "x").view(), "x"),
                             to_count(round, "round"));
             new (self) OwnedLoss(std::move(made));
           })
      .def(
          "value",
          [=](OwnedLoss& self, const ArrayLike& y) { return self.loss.value(point(self, y)); },
          "y"_a)
      .def(
          "gradient",
          [=](OwnedLoss& self, const ArrayLike& y) {
            Vector g(self.problem->set()->dim());
            self.loss.gradient(point(self, y), g);
            return to_array(g);
          },
          "y"_a)
      .def("best_response", [](OwnedLoss& self) {
        Vector y(self.problem->set()->dim());
        self.loss.best_response(y);
        return to_array(y);
      });
}

}  // namespace

void bind_problems(nb::module_& module) {
  nb::class_<Constants>(module, "Constants", "What is known to hold over a problem's whole set.")
      .def(nb::new_(&make_constants), "alpha"_a = nb::none(), "beta"_a = nb::none(),
           "gamma"_a = nb::none(), "mu"_a = nb::none(), "monotone"_a = "unknown")
      .def_ro("alpha", &Constants::alpha)
      .def_ro("beta", &Constants::beta)
      .def_ro("gamma", &Constants::gamma)
      .def_ro("mu", &Constants::mu)
      .def_prop_ro("monotone",
                   [](const Constants& self) {
                     return monotone_names.at(static_cast<Index>(self.monotone));
                   })
      .def("__repr__", [](nb::handle self) {
        return nb::str(
                   "Constants(alpha={0.alpha}, beta={0.beta}, gamma={0.gamma}, mu={0.mu}, "
                   "monotone={0.monotone!r})")
            .format(self);
      });
  nb::class_<Problem>(module, "Problem")
      .def_prop_ro("over", &Problem::set)
      .def_prop_ro("constants", &Problem::constants)
      .def_prop_ro("has_gradient",
                   [](const Problem& self) { return self.traits().offers.gradient; });
  module.def("bifunction", &make_bifunction, "over"_a, "value"_a.none(), "gradient"_a.none(),
             "best_response"_a.none(), "constants"_a, "equilibrium"_a.none());
  module.def("predictable", &make_predictable, "over"_a, "value"_a.none(), "gradient"_a.none(),
             "best_response"_a.none(), "constants"_a, "budget"_a.none());
  module.def("quadratic", &make_quadratic, "over"_a, "hessian"_a, "coupling"_a, "linear"_a.none(),
             "drift"_a.none(), "equilibrium"_a.none(), "threads"_a);
  module.def("scaled_identity", &scaled_identity);
  bind_reductions(module);
  bind_loss(module);
}

}  // namespace poise::python
