#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/core/digest.hpp"
#include "poise/core/machine.hpp"
#include "poise/vi/operator_problem.hpp"
#include "vi/balance.hpp"

namespace poise {

Operator affine_operator(const Matrix& matrix, In offset, int threads) {
  if (matrix.rows() != matrix.columns()) {
    refuse("the matrix is ", matrix.rows(), " x ", matrix.columns(), "; it must be square");
  }
  check_vector(offset, matrix.rows(), "the vector");
  if (!all_finite(matrix.values())) {
    refuse("the matrix has an entry that is not finite; give it a number");
  }
  threads = usable_threads(threads);
  const auto q = std::make_shared<const Vector>(offset.begin(), offset.end());
  return {.apply =
              [=](In x, Out f) {
                matrix.multiply(x, f, {.threads = threads});
                add_scaled(f, 1, *q, f);
              },
          .magnitude =
              [=](In x, Out size) {
                Vector product(x.size());
                matrix.multiply(x, product, {.magnitude = size, .threads = threads});
                for (Index i = 0; i < size.size(); ++i) size[i] += std::abs((*q)[i]);
              },
          .scales = [=] { return balance_operator(matrix); },
          .fingerprint = [=] { return Digest().add(matrix.fingerprint()).add_all(*q).value(); }};
}

Operator displacement_of(Map map) {
  if (!map) refuse("the map is empty; give a function");
  return {.apply =
              [map = std::move(map)](In x, Out f) {
                map(x, f);
                add_scaled(x, -1, f, f);
              },
          .magnitude = [](In x, Out size) { copy(x, size); },
          .displacement = true};
}

Operator operator_of(const Problem& problem) {
  return {.apply = [loss = std::shared_ptr(problem.make_loss())](In x, Out f) {
    loss->query(x, 1);
    loss->gradient(x, f);
  }};
}

}  // namespace poise
