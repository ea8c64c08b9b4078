// Polyhedra, projections of the user's, and penalties.
#include <algorithm>
#include <cmath>

#include "callback.hpp"
#include "poise/geometry/penalty.hpp"
#include "poise/geometry/polyhedron.hpp"
#include "poise/geometry/projection.hpp"

namespace poise::python {
namespace {

std::optional<LinearConstraints> to_constraints(const MaybeArray& matrix, const MaybeArray& bound,
                                                const char* matrix_name, const char* bound_name) {
  if (!matrix && !bound) return std::nullopt;
  if (!matrix || !bound) {
    throw InvalidArgument(std::string("Polyhedron has only one of ") + matrix_name + " and " +
                          bound_name + "; give both");
  }
  const nb::object converted =
      nb::module_::import_("poise._arrays").attr("as_matrix")(*matrix, matrix_name)[0];
  return LinearConstraints{nb::cast<Matrix>(converted), Numbers(*bound, bound_name).copy()};
}

nb::tuple to_arguments(const std::optional<LinearConstraints>& constraints) {
  if (!constraints) return nb::make_tuple(nb::none(), nb::none());
  const auto& [matrix, bound] = *constraints;
  return nb::make_tuple(to_array(matrix.values()).attr("reshape")(matrix.rows(), matrix.columns()),
                        to_array(bound));
}

void bind_general_sets(nb::module_& module) {
  nb::class_<Polyhedron, Set> polyhedron(
      module, "Polyhedron",
      "The points with A x <= b, A_eq x = b_eq and lower <= x <= upper. Any part may be left out.");
  polyhedron.def(
      "__init__",
      [](Polyhedron* self, const MaybeArray& a, const MaybeArray& b, const MaybeArray& a_eq,
         const MaybeArray& b_eq, const MaybeArray& lower, const MaybeArray& upper) {
        new (self)
            Polyhedron({to_constraints(a, b, "A", "b"), to_constraints(a_eq, b_eq, "A_eq", "b_eq"),
                        to_vector(lower, "lower"), to_vector(upper, "upper")});
      },
      "A"_a = nb::none(), "b"_a = nb::none(), "A_eq"_a = nb::none(), "b_eq"_a = nb::none(),
      "lower"_a = nb::none(), "upper"_a = nb::none());
  define_by_arguments(polyhedron, [](const Polyhedron& set) {
    const PolyhedronTerms& terms = set.terms();
    return nb::tuple(to_arguments(terms.inequalities) + to_arguments(terms.equalities) +
                     nb::make_tuple(to_array(terms.lower), to_array(terms.upper)));
  });

  nb::class_<Projection, Set> projection(
      module, "Projection",
      "The closed convex set in `n` dimensions whose nearest point to z is `project(z)`.");
  projection.def(
      "__init__",
      [](Projection* self, std::int64_t n, nb::handle project) {
        new (self) Projection(to_count(n, "n"), PythonMap{{project, "the projection"}});
      },
      "n"_a, "project"_a);
  define_by_arguments(projection, [](const Projection& set) {
    return nb::make_tuple(set.dim(), set.function().target<PythonMap>()->callback.function());
  });
}

void bind_penalties(nb::module_& module) {
  const nb::class_<Penalty> base(module, "Penalty", "A convex function, known by its prox.");
  nb::class_<L1, Penalty> l1(
      module, "L1", "The sum of weight * |x|, with one weight or one for each coordinate.");
  l1.def(
      "__init__",
      [](L1* self, const ArrayLike& weight) { new (self) L1(Numbers(weight, "weight").copy()); },
      "weight"_a = 1.0);
  define_by_arguments(l1, [](const L1& self) { return nb::make_tuple(to_array(self.weights())); });
  module.def("custom_penalty", [](nb::handle function) -> PenaltyPtr {
    return std::make_shared<CustomPenalty>(
        [prox = Callback(function, "the prox")](In point, double step, Out x) {
          prox.vector(x, point, step);
          if (!std::all_of(x.begin(), x.end(), [](double value) { return std::isfinite(value); })) {
            throw InvalidArgument("the prox is not finite; it must give a point for every input");
          }
        });
  });
}

}  // namespace

void bind_constraints(nb::module_& module) {
  bind_general_sets(module);
  bind_penalties(module);
}

}  // namespace poise::python
