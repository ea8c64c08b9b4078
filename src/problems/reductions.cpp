#include "poise/problems/reductions.hpp"

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/geometry/product.hpp"

namespace poise {
namespace {

// Callbacks whose world is the image of x under `map`.
Callbacks through(const SetPtr& over, Map map, const char* name) {
  if (!over || !map) refuse("the problem needs a set and ", name, "; give both");
  return {.observe = [map = std::move(map)](In x, Index /*round*/, Out image) { map(x, image); },
          .world_size = over->dim()};
}

Constants of_operator(OperatorConstants known) {
  return {.alpha = 0,
          .beta = known.lipschitz,
          .mu = known.mu,
          .monotone = known.mu ? Monotone::bifunction : Monotone::unknown};
}

}  // namespace

Bifunction variational_inequality(const SetPtr& over, Map operator_f, OperatorConstants known) {
  Callbacks callbacks = through(over, std::move(operator_f), "an operator");
  callbacks.averages = true;
  callbacks.value = [](In image, In y) { return dot(image, y); };
  callbacks.gradient = [](In image, In /*y*/, Out g) { copy(image, g); };
  if (over->diameter() < infinity) {
    callbacks.best_response = [over](In image, Out y) {
      check_vector(image, y.size(), "the operator's value");
      over->linear_min(image, y);
    };
  }
  Constants constants = of_operator(known);
  constants.gamma = 0;
  return {over, std::move(callbacks), constants};
}

Bifunction mixed_variational_inequality(const SetPtr& over, Map operator_f, const Function& penalty,
                                        OperatorConstants known) {
  Callbacks callbacks = through(over, std::move(operator_f), "an operator");
  callbacks.averages = true;
  if (penalty.value) {
    callbacks.value = [h = penalty.value](In image, In y) { return dot(image, y) + h(y); };
  }
  if (penalty.gradient) {
    callbacks.gradient = [h = penalty.gradient](In image, In y, Out g) {
      h(y, g);
      add_scaled(g, 1, image, g);
    };
  }
  return {over, std::move(callbacks), of_operator(known)};
}

Bifunction fixed_point_problem(const SetPtr& over, Map map, std::optional<double> lipschitz) {
  Callbacks callbacks = through(over, std::move(map), "a map");
  callbacks.value = [](In image, In y) { return squared_distance(y, image) / 2; };
  callbacks.gradient = [](In image, In y, Out g) { add_scaled(y, -1, image, g); };
  // A map that left the set would make points on its edge pass for fixed points.
  callbacks.best_response = [over](In image, Out y) {
    copy(checked_point(*over, image, "the map's value"), y);
  };
  return {over, std::move(callbacks), {.alpha = 1, .beta = lipschitz, .gamma = 1}};
}

Bifunction minimization(const SetPtr& over, const Function& objective, std::optional<double> alpha,
                        std::optional<double> gamma) {
  Callbacks callbacks{.observe = [](In, Index, Out) {}, .averages = true};
  if (objective.value) callbacks.value = [h = objective.value](In, In y) { return h(y); };
  if (objective.gradient)
    callbacks.gradient = [h = objective.gradient](In, In y, Out g) { h(y, g); };
  return {over, std::move(callbacks), {.alpha = alpha.value_or(0), .beta = 0, .gamma = gamma}};
}

Bifunction saddle_point(const SetPtr& minimizer, const SetPtr& maximizer, const Payoff& payoff) {
  const auto both = std::make_shared<Product>(std::vector{minimizer, maximizer});
  const Range u = both->factors()[0].range;
  const Range v = both->factors()[1].range;
  if (static_cast<bool>(payoff.gradient_u) != static_cast<bool>(payoff.gradient_v)) {
    refuse("the payoff has a gradient for only one player; give both, or neither");
  }
  Callbacks callbacks;
  if (payoff.value) {
    callbacks.value = [=](In x, In y) {
      return payoff.value(u.of(y), v.of(x)) - payoff.value(u.of(x), v.of(y));
    };
  }
  if (payoff.gradient_u) {
    callbacks.gradient = [=](In x, In y, Out g) {
      payoff.gradient_u(u.of(y), v.of(x), u.of(g));
      payoff.gradient_v(u.of(x), v.of(y), v.of(g));
      scale(-1, v.of(g), v.of(g));
    };
  }
  return {both, std::move(callbacks), {.alpha = 0, .monotone = Monotone::skew_symmetric}};
}

}  // namespace poise
