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

constexpr Index most_decomposed = 4000;

struct Tridiagonal {
  Vector diagonal;
  /// Entry k joins rows k and k + 1. One past the last row is ignored.
  Vector beside;
};

// By bisection, since a shift lies below the spectrum exactly if every pivot is positive. That is
// linear in the size, where finding all eigenvalues is quadratic. Entries are at most 1 in size.
double least_eigenvalue(In diagonal, In squares_beside) {
  Interval range{-3, survey(diagonal).least};
  while (range.upper - range.lower > epsilon) {
    const double shift = (range.lower + range.upper) / 2;
    double pivot = diagonal[0] - shift;
    for (Index k = 1; k < diagonal.size() && pivot > 0; ++k) {
      pivot = diagonal[k] - shift - squares_beside[k - 1] / pivot;
    }
    if (shift == range.lower || shift == range.upper) break;
    (pivot > 0 ? range.lower : range.upper) = shift;
  }
  return range.upper;
}

Interval ends_of(Tridiagonal matrix) {
  auto& [diagonal, beside] = matrix;
  beside.resize(diagonal.size() - 1);
  double largest = 0;
  for (const Survey& entries : {survey(diagonal), survey(beside)}) {
    if (!entries.finite) refuse("the eigenvalues overflow; rescale the matrices");
    largest = std::max({largest, entries.most, -entries.least});
  }
  if (!std::isnormal(largest)) return {0, 0};
  // A power of two rounds nothing, so a diagonal matrix gives back its own entries.
  const double unit = std::scalbn(2.0, std::ilogb(largest));
  scale(1 / unit, diagonal, diagonal);
  for (double& entry : beside) entry = (entry / unit) * (entry / unit);
  const double least = least_eigenvalue(diagonal, beside);
  scale(-1, diagonal, diagonal);
  return {unit * least, -unit * least_eigenvalue(diagonal, beside)};
}

Interval ends_of(const Eigen::MatrixXd& matrix) {
  // Householder's reflections square the entries.
  const double largest = matrix.cwiseAbs().maxCoeff();
  const double unit = std::isnormal(largest) ? std::scalbn(1.0, std::ilogb(largest)) : 1;
  const Eigen::Tridiagonalization<Eigen::MatrixXd> reduced(matrix / unit);
  const Eigen::VectorXd diagonal = unit * reduced.diagonal();
  const Eigen::VectorXd beside = unit * reduced.subDiagonal();
  return ends_of(Tridiagonal{{diagonal.begin(), diagonal.end()}, {beside.begin(), beside.end()}});
}

Interval by_decomposition(const SymmetricMap& map) {
  const Index n = map.n;
  const auto size = static_cast<Eigen::Index>(n);
  Eigen::MatrixXd matrix(size, size);
  Vector unit(n);
  for (Index j = 0; j < n; ++j) {
    heed_interrupt();
    unit[j] = 1;
    map.apply(unit, {matrix.data() + j * n, n});
    unit[j] = 0;
  }
  const auto ends = std::make_shared<Interval>();
  auto decompose = [ends, whole = std::move(matrix)] { *ends = ends_of(whole); };
  n > 500 ? run_abandonable(std::move(decompose)) : decompose();
  return *ends;
}

// Where a decomposition is on offer, as many as it would cost.
Index most_products(const SymmetricMap& map) {
  const Index n = map.n;
  const Index work = n <= most_decomposed ? n * n * n : 400'000'000;
  return std::clamp<Index>(work / (map.entries + 8 * n), n <= most_decomposed ? 0 : 600, 12'000);
}

// Without reorthogonalisation, rounding repeats eigenvalues, which does no harm to the extremes.
Spectrum by_lanczos(const SymmetricMap& map, const Wanted& wanted) {
  Vector previous(map.n);
  Vector current(map.n);
  Vector next(map.n);
  for (Index i = 0; i < map.n; ++i) current[i] = uniform(5, i) - 0.5;
  scale(1 / norm(current), current, current);
  Tridiagonal projected;
  auto& [diagonal, beside] = projected;
  Interval before{infinity, -infinity};
  for (Index check = 24;;) {
    heed_interrupt();
    map.apply(current, next);
    const double size = norm(next);
    if (!beside.empty()) add_scaled(next, -beside.back(), previous, next);
    diagonal.push_back(dot(next, current));
    add_scaled(next, -diagonal.back(), current, next);
    beside.push_back(norm(next));
    if (!(beside.back() > 1e-14 * size)) return {ends_of(projected)};
    if (diagonal.size() == check) {
      const Interval ends = ends_of(projected);
      const Interval moved{wanted.least ? before.lower - ends.lower : 0,
                           wanted.greatest ? ends.upper - before.upper : 0};
      const double still = 1e-13 * std::max(ends.upper, -ends.lower);
      if (std::max(moved.lower, moved.upper) <= still || ends.lower < wanted.floor) return {ends};
      check += check / 2;
      if (check > most_products(map)) {
        if (map.n <= most_decomposed) return {by_decomposition(map)};
        return {ends, {2 * std::abs(moved.lower), 2 * std::abs(moved.upper)}};
      }
      before = ends;
    }
    std::swap(previous, current);
    scale(1 / beside.back(), next, current);
  }
}

}  // namespace

Spectrum extreme_eigenvalues(const SymmetricMap& map, const Wanted& wanted) {
  return map.n <= 100 ? Spectrum{by_decomposition(map)} : by_lanczos(map, wanted);
}

}  // namespace poise
