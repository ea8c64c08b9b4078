#include "callback.hpp"
#include "poise/geometry/normalize_rows.hpp"
#include "tensor.hpp"

namespace poise::python {
namespace {

// Normalises along the last axis.
void normalize_into(const Potential& potential, const Tensor& theta, Out x, Out lambdas,
                    std::optional<double> guess) {
  std::optional<nb::gil_scoped_release> released;
  if (x.size() > 10'000) released.emplace();
  normalize_rows(potential, theta.view(), theta.length(theta.dimensions() - 1), x, lambdas, guess);
}

void check_rows(const Tensor& theta) {
  if (theta.dimensions() == 0 || theta.length(theta.dimensions() - 1) == 0) {
    throw InvalidArgument("theta must be a vector with at least one entry, or an array of them");
  }
}

Array normalize(const Potential& potential, const ArrayLike& given, std::optional<double> guess) {
  const Tensor theta(given, "theta");
  check_rows(theta);
  const Tensor x(theta, theta.dimensions());
  normalize_into(potential, theta, x.view(), {}, guess);
  return x.result();
}

Array lambda_of(const Potential& potential, const ArrayLike& given) {
  const Tensor theta(given, "theta");
  check_rows(theta);
  const Tensor lambdas(theta, theta.dimensions() - 1);
  Vector weights(theta.view().size());
  normalize_into(potential, theta, weights, lambdas.view(), {});
  return lambdas.result();
}

template <void (Potential::*Map)(In, Out) const>
Array image(const Potential& potential, const ArrayLike& given) {
  const Tensor values(given, "the argument");
  const Tensor images(values, values.dimensions());
  (potential.*Map)(values.view(), images.view());
  return images.result();
}

struct PythonFormula {
  PythonFormula(nb::handle formula, const char* name)
      : given(formula, name), checked(with_checks(formula, name), name) {}

  void operator()(Out values) const { checked.vector(values, In(values)); }

  static nb::object with_checks(nb::handle formula, const char* name) {
    return nb::module_::import_("poise._arrays").attr("checked_formula")(formula, name);
  }

  Callback given;
  Callback checked;
};

void bind_custom(const nb::module_& module) {
  nb::class_<CustomPotential, Potential> bound(
      module, "Potential",
      "A potential of your own. Each formula maps an array entry by entry: `psi` is positive, "
      "increasing and convex below `limit`, and `f_prime` is its inverse.");
  bound.def(
      "__init__",
      [](CustomPotential* self, nb::handle psi, nb::handle psi_prime, nb::handle f,
         nb::handle f_prime, double limit) {
        new (self)
            CustomPotential({PythonFormula(psi, "psi"), PythonFormula(psi_prime, "psi_prime"),
                             PythonFormula(f, "f"), PythonFormula(f_prime, "f_prime"), limit});
      },
      "psi"_a, "psi_prime"_a, "f"_a, "f_prime"_a, "limit"_a.sig("float('inf')") = infinity);
  define_by_arguments(bound, [](const CustomPotential& potential) {
    const auto& [psi, psi_prime, f, f_prime, limit] = potential.formulas();
    const auto given = [](const auto& map) {
      return map.template target<PythonFormula>()->given.function();
    };
    return nb::make_tuple(given(psi), given(psi_prime), given(f), given(f_prime), limit);
  });
}

template <class Kind>
void bind_plain(nb::module_& module, const char* name, const char* doc) {
  nb::class_<Kind, Potential> bound(module, name, doc);
  bound.def(nb::init<>());
  define_by_arguments(bound, [](const Kind& /*kind*/) { return nb::tuple(); });
}

}  // namespace

void bind_potentials(nb::module_& module) {
  const nb::class_<Regularizer> base(module, "Regularizer",
                                     "The geometry in which a learner steps.");
  nb::class_<Potential, Regularizer>(module, "BasePotential", "What every potential offers.")
      .def("normalize", &normalize, "theta"_a, "guess"_a = nb::none(),
           "The weights psi(theta + lambda) that sum to 1, along the last axis. An entry of -inf "
           "gets weight 0. A `guess` of lambda, such as the last round's, saves time.")
      .def("lambda_", &lambda_of, "theta"_a, "The lambda of `normalize`, along the last axis.")
      .def("psi", &image<&Potential::psi>, "u"_a, "The weight of each dual coordinate.")
      .def("f", &image<&Potential::f>, "x"_a, "The regulariser's term for each weight.")
      .def(
          "divergence",
          [](const Potential& self, const ArrayLike& x, const ArrayLike& y) {
            return self.divergence(Numbers(x, "x").view(), Numbers(y, "y").view());
          },
          "x"_a, "y"_a, "The Bregman divergence B(x || y) of sum f.");

  bind_plain<Euclidean>(module, "Euclidean", "Projected gradient steps, on any set.");
  bind_plain<Entropy>(module, "Entropy",
                      "Multiplicative steps, on a simplex or a product of them.");
  bind_plain<LogBarrier>(module, "LogBarrier", "The potential with f(x) = -ln x.");
  nb::class_<Tsallis, Potential> tsallis(
      module, "Tsallis",
      "The potential with f(x) = -x^q / (q (1 - q)): the log-barrier at q = 0, entropy at q = 1.");
  tsallis.def(nb::init<double>(), "q"_a).def_prop_ro("q", [](const Tsallis& self) {
    return self.q();
  });
  define_by_arguments(tsallis, [](const Tsallis& self) { return nb::make_tuple(self.q()); });
  bind_custom(module);
}

}  // namespace poise::python
