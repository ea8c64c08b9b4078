#include "control/slope_judge.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <numbers>

#include "control/dense.hpp"
#include "core/random.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

using Complex = std::complex<double>;
using Verdict = Stability::Verdict;

// The most chance that a random start has of hiding an eigenvalue that would change the verdict.
constexpr double hiding_chance = 3e-3;
// A slope that is not symmetric shows, within a subspace, eigenvalues that it does not have. So
// what one leaves unexplained counts this many times.
constexpr double asymmetry = 20;

struct Eigenvalue {
  Complex value;
  double error = 0;        // from the images' errors
  double unexplained = 0;  // outside the directions
};

// Row by row: T's slope within the directions.
Vector projected(const MeasuredSlope& slope) {
  const Index count = slope.directions.size();
  Vector matrix(count * count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < count; ++j) {
      matrix[i * count + j] = dot(slope.directions[i], slope.images[j]) + (i == j ? 1 : 0);
    }
  }
  return matrix;
}

Eigen::EigenSolver<Eigen::MatrixXd> decomposed(In matrix, Index count, bool vectors) {
  const auto size = static_cast<Eigen::Index>(count);
  const Eigen::MatrixXd square = Eigen::MatrixXd::Map(matrix.data(), size, size).transpose();
  return Eigen::EigenSolver<Eigen::MatrixXd>(square, vectors);
}

// The Rayleigh-Ritz values; none if they cannot be computed.
std::vector<Eigenvalue> eigenvalues_of(const MeasuredSlope& slope, In matrix) {
  const Index count = slope.directions.size();
  const auto solver = decomposed(matrix, count, true);
  if (solver.info() != Eigen::Success) return {};
  std::vector<Vector> outside = slope.images;
  for (Vector& image : outside) {
    for (const Vector& known : slope.directions)
      add_scaled(image, -dot(known, image), known, image);
  }
  const Eigen::MatrixXcd vectors = solver.eigenvectors();
  std::vector<Eigenvalue> found;
  for (Eigen::Index k = 0; k < vectors.cols(); ++k) {
    Vector real(outside[0].size());
    Vector imaginary(real.size());
    double variance = 0;
    for (Index j = 0; j < count; ++j) {
      const Complex share = vectors(static_cast<Eigen::Index>(j), k);
      add_scaled(real, share.real(), outside[j], real);
      add_scaled(imaginary, share.imag(), outside[j], imaginary);
      variance += std::norm(share) * slope.errors[j] * slope.errors[j];
    }
    found.push_back(
        {solver.eigenvalues()[k], std::sqrt(variance), std::hypot(norm(real), norm(imaginary))});
  }
  return found;
}

// By how much an error in the matrix is magnified in this eigenvalue: 1 if it is symmetric.
double sensitivity_of(Complex value, In matrix, Index count) {
  const auto vector_of = [&](In square) -> Eigen::VectorXcd {
    const auto solver = decomposed(square, count, true);
    if (solver.info() != Eigen::Success) return Eigen::VectorXcd::Zero(solver.eigenvalues().size());
    const Complex* const values = solver.eigenvalues().data();
    const auto nearer = [&](Complex a, Complex b) {
      return std::norm(a - value) < std::norm(b - value);
    };
    return solver.eigenvectors().col(std::min_element(values, values + count, nearer) - values);
  };
  return 1 / std::abs(vector_of(matrix).cwiseProduct(vector_of(transpose_of(matrix, count))).sum());
}

// A damping h converges if every eigenvalue lies in the disc through 1 of radius 1 / h. Take a left
// eigenvector u, of length 1, for an eigenvalue z outside it. Arnoldi's recurrence gives
// |<u, start>| <= the product of the leftovers / the product of |z - Ritz value|, which is greatest
// on the rim. A random start is seldom that near to orthogonal.
bool nothing_hides(const MeasuredSlope& slope, std::span<const Complex> values, double damping) {
  const Index n = slope.images[0].size();
  if (values.size() == n) return true;
  const double least = slope.log_leftovers + std::log(std::sqrt(n) / hiding_chance);
  const double radius = 1 / damping;
  const auto excluded = [&](double angle) {
    const Complex z = 1 - radius + std::polar(radius, angle);
    double total = 0;
    for (const Complex value : values) total += std::log(std::norm(z - value)) / 2;
    return total >= least;
  };
  for (int k = 0; k <= 8; ++k) {
    if (!excluded(k * std::numbers::pi / 8)) return false;
  }
  return std::all_of(values.begin(), values.end(),
                     [&](Complex value) { return excluded(std::arg(value - 1.0 + radius)); });
}

// The most damping that is safe beyond doubt; 0 if none is known to be.
double safe_damping(const MeasuredSlope& slope, const Stability& found,
                    std::span<const Eigenvalue> eigenvalues) {
  double limit = infinity;
  for (const auto& [value, error, unexplained] : eigenvalues) {
    const double reach = std::abs(1.0 - value);
    const double room = 1 - value.real() - 3 * error;
    if (!(room > 0)) return 0;
    limit = std::min(limit, 2 * room / (reach * reach - 9 * error * error));
  }
  const double least = found.verdict == Verdict::converges ? 1 : 0;
  if (!(limit > least)) return 0;
  for (const double share : {1.0, 0.97, 0.9, 0.75, 0.5}) {
    const double damping = std::max(share * limit, least);
    if (nothing_hides(slope, found.eigenvalues, damping)) return damping;
  }
  return least > 0 && nothing_hides(slope, found.eigenvalues, 1) ? 1 : 0;
}

// Errors move the eigenvalues of a matrix that is far from symmetric by much more than their own
// size. So errors of twice the usual size are tried.
bool withstands_errors(const MeasuredSlope& slope, In matrix, const Stability& found) {
  const Index count = slope.directions.size();
  for (Index trial = 0; trial < 4; ++trial) {
    Vector shaken(matrix.begin(), matrix.end());
    const double size = (trial % 2 == 0 ? 2 : -2) / std::sqrt(count);
    for (Index k = 0; k < shaken.size(); ++k) {
      shaken[k] +=
          std::copysign(size, size * (uniform(trial / 2, k) - 0.5)) * slope.errors[k % count];
    }
    const auto solver = decomposed(shaken, count, false);
    if (solver.info() != Eigen::Success) return false;
    const Complex* const values = solver.eigenvalues().data();
    const Stability other = Stability::from({values, values + count});
    const bool leaves = found.verdict == Verdict::leaves;
    if ((other.verdict == Verdict::leaves) != leaves) return false;
    if (!found.on_the_edge() && other.verdict != found.verdict) return false;
    if (found.verdict != Verdict::converges && other.margin() > 2 * found.margin() + 0.01)
      return false;
  }
  return true;
}

}  // namespace

Stability judge(const MeasuredSlope& slope) {
  if (slope.directions.empty()) return {};
  const Vector matrix = projected(slope);
  const std::vector<Eigenvalue> eigenvalues = eigenvalues_of(slope, matrix);
  if (eigenvalues.empty()) return {};
  std::vector<Complex> values(eigenvalues.size());
  for (Index k = 0; k < values.size(); ++k) values[k] = eigenvalues[k].value;
  Stability found = Stability::from(values);
  const auto at = std::find(values.begin(), values.end(), found.deciding()) - values.begin();
  const Eigenvalue& deciding = eigenvalues[static_cast<Index>(at)];
  found.doubt = std::hypot(deciding.error, deciding.unexplained);

  const double margin = found.on_the_edge() ? 0.01 : found.margin();
  const auto stands = [&](double sensitivity) {
    const double spread = std::max(1.0, sensitivity / std::sqrt(values.size()));
    return 3 * spread * deciding.error + asymmetry * sensitivity * deciding.unexplained < margin;
  };
  bool sure = found.verdict == Verdict::converges ||
              (stands(1) && stands(sensitivity_of(deciding.value, matrix, values.size())));
  if (sure && found.verdict != Verdict::leaves) {
    found.limit_damping(safe_damping(slope, found, eigenvalues));
    sure = found.damping_limit > 0.0;
  }
  if (!sure || !withstands_errors(slope, matrix, found)) found.withdraw();
  return found;
}

}  // namespace poise
