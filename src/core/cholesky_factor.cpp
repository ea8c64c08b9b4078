#include "core/cholesky_factor.hpp"

#include <cmath>

#include "core/vectors.hpp"

namespace poise {

void CholeskyFactor::reset(Index n) {
  n_ = n;
  stride_ = (n + 3) / 4 * 4;
  upper_.assign(n * stride_, 0);
  inverse_pivots_.resize(n);
}

void CholeskyFactor::assign(In matrix, Index n) {
  reset(n);
  for (Index i = 0; i < n; ++i) {
    copy(matrix.subspan(i * n + i, n - i), {&(*this)(i, i), n - i});
  }
}

bool CholeskyFactor::factor(const Poll& poll, double smallest) {
  bool definite = true;
  for (Index i = 0; i < n_; ++i) {
    if (poll && n_ > 256) poll();
    const double diagonal = (*this)(i, i);
    kernels<CholeskyKernels>().eliminate(upper_.data(), stride_, i);
    const double pivot = (*this)(i, i);
    const bool usable = pivot > smallest * diagonal && pivot > 0;
    definite = definite && usable;
    inverse_pivots_[i] = usable ? 1 / std::sqrt(pivot) : 0;
    const Out row(&(*this)(i, i / 4 * 4), stride_ - i / 4 * 4);
    scale(inverse_pivots_[i], row, row);
  }
  return definite;
}

void CholeskyFactor::solve(Out values) const {
  const auto right_of_diagonal = [&](Index i) {
    return In(upper_).subspan(i * stride_ + i + 1, n_ - i - 1);
  };
  for (Index i = 0; i < n_; ++i) {
    values[i] *= inverse_pivots_[i];
    add_scaled(values.subspan(i + 1), -values[i], right_of_diagonal(i), values.subspan(i + 1));
  }
  for (Index i = n_; i-- > 0;) {
    values[i] = (values[i] - dot(right_of_diagonal(i), values.subspan(i + 1))) * inverse_pivots_[i];
  }
}

}  // namespace poise
