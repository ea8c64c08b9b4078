#include "control/eigenvalues.hpp"

#include <Eigen/Eigenvalues>

namespace poise {

std::vector<Eigenpair> eigenpairs(In matrix, Index n) {
  const auto size = static_cast<Eigen::Index>(n);
  const Eigen::MatrixXd square = Eigen::MatrixXd::Map(matrix.data(), size, size).transpose();
  const Eigen::EigenSolver<Eigen::MatrixXd> solver(square);
  if (solver.info() != Eigen::Success) return {};
  const Eigen::MatrixXcd vectors = solver.eigenvectors();
  std::vector<Eigenpair> pairs;
  pairs.reserve(n);
  for (Eigen::Index j = 0; j < size; ++j) {
    pairs.push_back({solver.eigenvalues()[j], {&vectors(0, j), &vectors(0, j) + size}});
  }
  return pairs;
}

}  // namespace poise
