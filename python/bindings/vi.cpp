#include <algorithm>
#include <cmath>

#include "callback.hpp"
#include "poise/geometry/box.hpp"
#include "poise/vi/solve_vi.hpp"
#include "problems.hpp"
#include "solve.hpp"

namespace poise::python {
namespace {

using MaybeArray = std::optional<ArrayLike>;

// A named type, so that a `Projection` can give back the Python function that it holds.
struct PythonMap {
  Callback callback;
  void operator()(In x, Out image) const { callback.vector(image, x); }
};

Keywords to_keywords(const Multipliers& multipliers) {
  nb::dict fields;
  fields["inequalities"] = to_array(multipliers.inequalities);
  fields["equalities"] = to_array(multipliers.equalities);
  fields["bounds"] = to_array(multipliers.bounds);
  return nb::borrow<Keywords>(fields);
}

Keywords to_keywords(const VIResult& result) {
  const Keywords fields = python::to_keywords(static_cast<const Result&>(result));
  fields["distance_bound"] = result.distance_bound;
  fields["multipliers"] =
      result.multipliers ? nb::object(to_keywords(*result.multipliers)) : nb::none();
  return fields;
}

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

void bind_sets(nb::module_& module) {
  nb::class_<Polyhedron, Set> polyhedron(
      module, "Polyhedron",
      "The points with A x <= b, A_eq x = b_eq and lower <= x <= upper. Any part may be left out.");
  polyhedron.def(
      "__init__",
      [](Polyhedron* self, const MaybeArray& a, const MaybeArray& b, const MaybeArray& a_eq,
         const MaybeArray& b_eq, const MaybeArray& lower, const MaybeArray& upper) {
        new (self)
            Polyhedron({to_constraints(a, b, "A", "b"), to_constraints(a_eq, b_eq, "A_eq", "b_eq"),
                        lower ? to_vector(*lower, "lower") : Vector(),
                        upper ? to_vector(*upper, "upper") : Vector()});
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

// A box of one coordinate, such as Box(0, inf), serves for every coordinate.
SetPtr stretched(const SetPtr& over, Index n) {
  const auto* box = dynamic_cast<const Box*>(over.get());
  if (box == nullptr || box->dim() != 1 || n <= 1) return over;
  return std::make_shared<Box>(Vector(n, box->lower()[0]), Vector(n, box->upper()[0]));
}

VIOptions make_options(const StopRule& stop, nb::handle report, std::optional<std::int64_t> memory,
                       std::optional<double> mu, std::optional<double> noise, double confidence) {
  VIOptions options{.stop = stop, .observer = observer_for(report), .mu = mu};
  if (memory) options.memory = to_count(*memory, "memory");
  if (noise) options.noise = OperatorNoise{*noise, confidence};
  return options;
}

void bind_solvers(nb::module_& module) {
  using MaybeSet = std::optional<SetPtr>;
  using MaybePenalty = std::optional<PenaltyPtr>;
  nb::class_<VIOptions>(module, "VIOptions")
      .def(nb::new_(&make_options), "stop"_a, "report"_a.none(), "memory"_a.none(), "mu"_a.none(),
           "noise"_a.none(), "confidence"_a, nb::keep_alive<0, 3>());

  module.def("solve_vi", [](nb::handle f, const ArrayLike& x0, const MaybeSet& over,
                            const MaybePenalty& penalty, const VIOptions& options) {
    const Vector start = Numbers(x0, "x0").copy();
    return to_keywords(solve_vi(PythonMap{{f, "the operator's value"}}, start,
                                stretched(over.value_or(nullptr), start.size()),
                                penalty.value_or(nullptr), options));
  });
  module.def("fixed_point", [](nb::handle map, const ArrayLike& x0, const MaybeSet& over,
                               const VIOptions& options) {
    const Vector start = Numbers(x0, "x0").copy();
    return to_keywords(fixed_point(PythonMap{{map, "the map's value"}}, start,
                                   stretched(over.value_or(nullptr), start.size()), options));
  });
  module.def("solve_affine", [](const Matrix& matrix, const ArrayLike& offset, const MaybeArray& x0,
                                const MaybeSet& over, const MaybePenalty& penalty, int threads,
                                const VIOptions& options) {
    Operator affine = affine_operator(matrix, Numbers(offset, "the vector").view(), threads);
    const Index n = matrix.rows();
    const SetPtr set = over ? stretched(*over, n) : orthant(n);
    if (set->dim() != n) {
      throw InvalidArgument("the set has " + std::to_string(set->dim()) +
                            " coordinates; it needs one for each of the matrix's " +
                            std::to_string(n) + " rows");
    }
    const OperatorProblem problem(set, std::move(affine), penalty.value_or(nullptr));
    const Vector start = x0 ? to_vector(*x0, "x0") : set->center();
    return to_keywords(without_gil(true, [&] { return solve_vi(problem, start, options); }));
  });
  module.def("solve_equilibrium", [](const Problem& problem, const MaybeArray& x0,
                                     bool calls_python, const VIOptions& options) {
    const Vector start = x0 ? to_vector(*x0, "x0") : Vector();
    return to_keywords(
        without_gil(!calls_python, [&] { return solve_equilibrium(problem, start, options); }));
  });
}

}  // namespace

void bind_vi(nb::module_& module) {
  bind_sets(module);
  bind_penalties(module);
  bind_solvers(module);
}

}  // namespace poise::python
