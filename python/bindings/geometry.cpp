#include "geometry.hpp"

#include <nanobind/stl/pair.h>

#include "poise/geometry/ball.hpp"
#include "poise/geometry/box.hpp"
#include "poise/geometry/product.hpp"
#include "poise/geometry/simplex.hpp"
#include "poise/geometry/treeplex.hpp"
#include "tensor.hpp"

namespace poise::python {
namespace {

Array project(const Set& set, const ArrayLike& point) {
  const Numbers given(point, "the point");
  const Tensor nearest(given.view().size());
  nearest_point(set, given.view(), nearest.view());
  return nearest.result();
}

Box make_box(const ArrayLike& lower, const ArrayLike& upper) {
  Vector low = Numbers(lower, "lower").copy();
  Vector high = Numbers(upper, "upper").copy();
  if (low.size() == 1 && !high.empty()) low.resize(high.size(), low.front());
  if (high.size() == 1 && !low.empty()) high.resize(low.size(), high.front());
  return {std::move(low), std::move(high)};
}

void bind_sets(const nb::module_& module) {
  nb::class_<Set>(module, "Set", "A closed convex set of decisions.")
      .def_prop_ro("dim", &Set::dim, "The number of coordinates.")
      .def_prop_ro("diameter", &Set::diameter, "The greatest distance between two points.")
      .def_prop_ro(
          "center", [](const Set& set) { return to_array(set.center()); },
          "Where a learner starts by default.")
      .def("project", &project, "point"_a, "The point of the set nearest to `point`.");

  nb::class_<Box, Set> box(module, "Box",
                           "The points with lower <= x <= upper. Bounds may be infinite or equal, "
                           "and a single number serves for every coordinate.");
  box.def(
      "__init__",
      [](Box* self, const ArrayLike& lower, const ArrayLike& upper) {
        new (self) Box(make_box(lower, upper));
      },
      "lower"_a, "upper"_a);
  define_by_arguments(box, [](const Box& set) {
    return nb::make_tuple(to_array(set.lower()), to_array(set.upper()));
  });

  nb::class_<Ball, Set> ball(module, "Ball", "The Euclidean ball in `n` dimensions.");
  ball.def(
      "__init__",
      [](Ball* self, std::int64_t n, double radius, const std::optional<ArrayLike>& center) {
        new (self)
            Ball(to_count(n, "n"), radius, center ? Numbers(*center, "center").copy() : Vector());
      },
      "n"_a, "radius"_a = 1.0, "center"_a = nb::none());
  define_by_arguments(ball, [](const Ball& set) {
    return nb::make_tuple(set.dim(), set.radius(), to_array(set.center()));
  });

  nb::class_<Simplex, Set> simplex(
      module, "Simplex", "The points with `n` non-negative coordinates that sum to `total`.");
  simplex.def(
      "__init__",
      [](Simplex* self, std::int64_t n, double total) {
        new (self) Simplex(to_count(n, "n"), total);
      },
      "n"_a, "total"_a = 1.0);
  define_by_arguments(simplex,
                      [](const Simplex& set) { return nb::make_tuple(set.dim(), set.total()); });

  nb::class_<Product, Set> product(module, "Product",
                                   "A point of each set, one after another in one vector.");
  product.def(
      "__init__",
      [](Product* self, const nb::args& sets) {
        std::vector<SetPtr> factors;
        if (!nb::try_cast(sets, factors)) {
          throw InvalidArgument("Product takes sets, as in Product(Simplex(3), Ball(2))");
        }
        new (self) Product(factors);
      },
      nb::sig("def __init__(self, *sets: Set) -> None"));
  define_by_arguments(product, [](const Product& set) {
    nb::list sets;
    for (const Factor& factor : set.factors()) sets.append(factor.set);
    return nb::tuple(sets);
  });
}

void bind_treeplex(const nb::module_& module) {
  nb::class_<Treeplex, Set> bound(
      module, "Treeplex",
      "One player's strategies in a game tree. Coordinate 0 is always 1. Each fork, a pair "
      "(parent, actions), splits an earlier coordinate among the next `actions` ones.");
  bound
      .def(
          "__init__",
          [](Treeplex* self, const std::vector<std::pair<std::int64_t, std::int64_t>>& given) {
            std::vector<Treeplex::Fork> forks;
            forks.reserve(given.size());
            for (const auto& [parent, actions] : given) {
              forks.push_back({to_count(parent, "a parent"), to_count(actions, "actions")});
            }
            new (self) Treeplex(forks);
          },
          "forks"_a)
      .def_prop_ro("behaviours", &Treeplex::behaviours,
                   "The product of a simplex for coordinate 0 and one for each fork.");
  define_by_arguments(bound, [](const Treeplex& set) {
    nb::list forks;
    for (Index k = 0; k < set.forks(); ++k) {
      forks.append(nb::make_tuple(set.parent(k), set.actions(k).size));
    }
    return nb::make_tuple(forks);
  });
}

}  // namespace

SetPtr stretched(const SetPtr& over, Index n) {
  const auto* box = dynamic_cast<const Box*>(over.get());
  if (box == nullptr || box->dim() != 1 || n <= 1) return over;
  return std::make_shared<Box>(Vector(n, box->lower()[0]), Vector(n, box->upper()[0]));
}

void bind_geometry(nb::module_& module) {
  bind_sets(module);
  bind_treeplex(module);
  bind_constraints(module);
  bind_potentials(module);
}

}  // namespace poise::python
