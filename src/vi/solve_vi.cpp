#include "poise/vi/solve_vi.hpp"

#include <utility>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/geometry/box.hpp"
#include "poise/vi/vi_method.hpp"
#include "vi/noisy.hpp"

namespace poise {
namespace {

Options loop_options(const VIOptions& options) {
  if (options.mu && *options.mu != 0) check_positive(*options.mu, "a mu other than 0");
  Options loop{options.stop, options.observer};
  if (!loop.stop.tol && !loop.stop.atol) loop.stop.tol = default_vi_tol;
  return loop;
}

std::optional<Index> memory_for(const VIOptions& options) {
  if (options.method == "auto") return options.memory;
  if (options.method != "plain") {
    refuse("method is '", options.method, "'; choose auto or plain, or give a learner to solve");
  }
  if (options.memory > 0) {
    refuse("the plain method keeps no past points; leave out memory or method");
  }
  return 0;
}

SetPtr set_for(const SetPtr& over, In x0) {
  if (x0.empty()) refuse("x0 is empty; it needs at least one coordinate");
  return over ? over : whole_space(x0.size());
}

// Adds what F(x) tells beyond the certificate.
void annotate(VIResult& result, const OperatorProblem& problem, double mu) {
  const auto* polyhedron = dynamic_cast<const Polyhedron*>(problem.set().get());
  if (polyhedron == nullptr && mu == 0) return;
  Vector f(result.x.size());
  problem.apply(result.x, f);
  ++result.calls;
  if (!all_finite(f)) return;
  if (mu > 0) result.distance_bound = problem.distance_bound(result.x, f, mu, result.calls);
  if (polyhedron != nullptr) {
    add_scaled(result.x, -1, f, f);
    result.multipliers = polyhedron->multipliers(f);
  }
}

// The method works on `stepped`, and its points are certified against `graded`.
VIResult run(const Problem& graded, const OperatorProblem& stepped, In x0,
             const VIOptions& options) {
  const Options loop = loop_options(options);
  const std::optional<Index> memory = memory_for(options);
  if (options.contraction) refuse("only fixed_point takes a contraction; give mu");
  if (options.noise) {
    if (options.mu) refuse("a distance bound needs exact values of F; leave out mu or noise");
    return {solve_noisy(stepped, x0, *options.noise, loop), {}};
  }
  const double mu = options.mu ? *options.mu : graded.constants().mu.value_or(0);
  VIMethod method(stepped, x0, memory);
  VIResult result{solve(graded, method, loop), {}};
  if (result.status != Status::interrupted) annotate(result, stepped, mu);
  return result;
}

}  // namespace

VIResult solve_vi(const OperatorProblem& problem, In x0, const VIOptions& options) {
  return run(problem, problem, x0, options);
}

VIResult solve_vi(Map operator_f, In x0, const SetPtr& over, const PenaltyPtr& penalty,
                  const VIOptions& options) {
  return solve_vi({set_for(over, x0), {.apply = std::move(operator_f)}, penalty}, x0, options);
}

VIResult fixed_point(Map map, In x0, const SetPtr& over, const VIOptions& options) {
  VIOptions own = options;
  if (const std::optional<double> factor = std::exchange(own.contraction, std::nullopt)) {
    if (!(*factor >= 0 && *factor < 1)) {
      refuse("contraction is ", *factor, "; it must be in [0, 1), or left out");
    }
    own.mu = 1 - *factor;
  }
  return solve_vi({set_for(over, x0), displacement_of(std::move(map))}, x0, own);
}

VIResult solve_lcp(const Matrix& matrix, In offset, const VIOptions& options,
                   const AffineOptions& affine) {
  Operator operator_f = affine_operator(matrix, offset, affine.threads);
  const SetPtr set = affine.over ? affine.over : orthant(offset.size());
  if (set->dim() != offset.size()) {
    refuse("the set has ", set->dim(), " coordinates; it needs one for each of the matrix's ",
           offset.size(), " rows");
  }
  return solve_vi({set, std::move(operator_f), affine.penalty},
                  affine.x0.empty() ? set->center() : affine.x0, options);
}

VIResult solve_equilibrium(const Problem& problem, In x0, const VIOptions& options) {
  if (!problem.traits().offers.gradient) {
    refuse("the default method needs gradients, and this problem has only values; try ValueOnly");
  }
  const Vector start = x0.empty() ? problem.set()->center() : Vector(x0.begin(), x0.end());
  if (const auto* stated = dynamic_cast<const OperatorProblem*>(&problem)) {
    return solve_vi(*stated, start, options);
  }
  return run(problem, {problem.set(), operator_of(problem)}, start, options);
}

}  // namespace poise
