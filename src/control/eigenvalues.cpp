#include "control/eigenvalues.hpp"

#include <Eigen/Eigenvalues>

namespace poise {

std::vector<std::complex<double>> eigenvalues(In matrix, Index n) {
  const auto size = static_cast<Eigen::Index>(n);
  const Eigen::MatrixXd square = Eigen::MatrixXd::Map(matrix.data(), size, size);
  const Eigen::EigenSolver<Eigen::MatrixXd> solver(square, false);
  if (solver.info() != Eigen::Success) return {};
  return {solver.eigenvalues().begin(), solver.eigenvalues().end()};
}

}  // namespace poise
