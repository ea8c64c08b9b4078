#include "callback.hpp"
#include "geometry.hpp"
#include "poise/vi/solve_vi.hpp"
#include "solve.hpp"

namespace poise::python {
namespace {

Keywords to_keywords(const Multipliers& multipliers) {
  nb::dict fields;
  fields["inequalities"] = to_array(multipliers.inequalities);
  fields["equalities"] = to_array(multipliers.equalities);
  fields["bounds"] = to_array(multipliers.bounds);
  return nb::borrow<Keywords>(fields);
}

Keywords to_keywords(const VIResult& result) {
  const Keywords fields = python::to_keywords(static_cast<const Result&>(result));
  fields["multipliers"] =
      result.multipliers ? nb::object(to_keywords(*result.multipliers)) : nb::none();
  return fields;
}

VIOptions make_options(const StopRule& stop, nb::handle report, std::string method,
                       std::optional<std::int64_t> memory, std::optional<double> mu,
                       std::optional<double> contraction, std::optional<double> noise,
                       double confidence) {
  VIOptions options{.stop = stop,
                    .observer = observer_for(report),
                    .method = std::move(method),
                    .mu = mu,
                    .contraction = contraction};
  if (memory) options.memory = to_count(*memory, "memory");
  if (noise) options.noise = OperatorNoise{*noise, confidence};
  return options;
}

}  // namespace

void bind_vi(nb::module_& module) {
  using MaybeSet = std::optional<SetPtr>;
  using MaybePenalty = std::optional<PenaltyPtr>;
  nb::class_<VIOptions>(module, "VIOptions")
      .def(nb::new_(&make_options), "stop"_a, "report"_a.none(), "method"_a, "memory"_a.none(),
           "mu"_a.none(), "contraction"_a.none(), "noise"_a.none(), "confidence"_a,
           nb::keep_alive<0, 3>());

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
  module.def("solve_lcp", [](const Matrix& matrix, const ArrayLike& offset, const MaybeArray& x0,
                             const MaybeSet& over, const MaybePenalty& penalty, int threads,
                             const VIOptions& options) {
    const Numbers numbers(offset, "the vector");
    const AffineOptions affine{to_vector(x0, "x0"),
                               stretched(over.value_or(nullptr), matrix.rows()),
                               penalty.value_or(nullptr), threads};
    return to_keywords(
        without_gil(true, [&] { return solve_lcp(matrix, numbers.view(), options, affine); }));
  });
  module.def("solve_equilibrium", [](const Problem& problem, const MaybeArray& x0,
                                     bool calls_python, const VIOptions& options) {
    const Vector start = to_vector(x0, "x0");
    return to_keywords(
        without_gil(!calls_python, [&] { return solve_equilibrium(problem, start, options); }));
  });
}

}  // namespace poise::python
