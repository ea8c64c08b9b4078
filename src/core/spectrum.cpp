#include "core/spectrum.hpp"

#include <Eigen/Eigenvalues>
#include <memory>

#include "core/abandonable.hpp"
#include "core/check.hpp"
#include "core/random.hpp"
#include "core/vectors.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

using Solver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

Interval ends_of(const Solver& solver) {
  if (solver.info() != Eigen::Success) refuse("the eigenvalues overflow; rescale the matrices");
  return {solver.eigenvalues().minCoeff(), solver.eigenvalues().maxCoeff()};
}

Interval by_decomposition(Index n, const SymmetricMap& map) {
  const auto size = static_cast<Eigen::Index>(n);
  Eigen::MatrixXd matrix(size, size);
  Vector unit(n);
  for (Index j = 0; j < n; ++j) {
    heed_interrupt();
    unit[j] = 1;
    map(unit, {matrix.data() + j * n, n});
    unit[j] = 0;
  }
  const auto ends = std::make_shared<Interval>();
  auto decompose = [ends, whole = std::move(matrix)] {
    *ends = ends_of(Solver(whole, Eigen::EigenvaluesOnly));
  };
  n > 500 ? run_abandonable(std::move(decompose)) : decompose();
  return *ends;
}

Interval of_tridiagonal(In diagonal, In beside) {
  // Eigen's test for convergence expects entries of about 1.
  const double unit = std::max({norm(diagonal), norm(beside), 1e-300});
  const auto size = static_cast<Eigen::Index>(diagonal.size());
  Solver solver;
  solver.computeFromTridiagonal(Eigen::VectorXd::Map(diagonal.data(), size) / unit,
                                Eigen::VectorXd::Map(beside.data(), size - 1) / unit,
                                Eigen::EigenvaluesOnly);
  const auto [least, greatest] = ends_of(solver);
  return {least * unit, greatest * unit};
}

// Without reorthogonalisation, rounding repeats eigenvalues, which does no harm to the extremes.
Interval by_lanczos(Index n, const SymmetricMap& map) {
  constexpr Index most_products = 12'000;
  Vector previous(n);
  Vector current(n);
  Vector next(n);
  for (Index i = 0; i < n; ++i) current[i] = uniform(5, i) - 0.5;
  scale(1 / norm(current), current, current);
  Vector diagonal;
  Vector beside;
  Interval before{infinity, -infinity};
  for (Index check = 24;;) {
    heed_interrupt();
    map(current, next);
    const double size = norm(next);
    if (!beside.empty()) add_scaled(next, -beside.back(), previous, next);
    diagonal.push_back(dot(next, current));
    add_scaled(next, -diagonal.back(), current, next);
    beside.push_back(norm(next));
    if (!(beside.back() > 1e-14 * size)) return of_tridiagonal(diagonal, beside);
    if (diagonal.size() == check) {
      const Interval ends = of_tridiagonal(diagonal, beside);
      const Interval moved{before.lower - ends.lower, ends.upper - before.upper};
      const double still = 1e-13 * std::max(ends.upper, -ends.lower);
      if (std::max(moved.lower, moved.upper) <= still) return ends;
      check += check / 2;
      if (check > n && n <= 4000) return by_decomposition(n, map);
      if (check > most_products) {
        return {ends.lower - 2 * std::abs(moved.lower), ends.upper + 2 * std::abs(moved.upper)};
      }
      before = ends;
    }
    std::swap(previous, current);
    scale(1 / beside.back(), next, current);
  }
}

}  // namespace

Interval extreme_eigenvalues(Index n, const SymmetricMap& map) {
  return n <= 500 ? by_decomposition(n, map) : by_lanczos(n, map);
}

}  // namespace poise
