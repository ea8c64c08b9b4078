#include "vi/equilibrated.hpp"

#include <cmath>

#include "core/vectors.hpp"
#include "poise/core/interrupt.hpp"
#include "poise/geometry/box.hpp"

namespace poise {
namespace {

constexpr Index most_passes = 8;
constexpr double even = 2;  // the ratio of largest entries that is left as it is
constexpr double widest = 1e8;

// The largest scaled entry in row or column i, but for the factor scales[i].
void find_largest(const Matrix& matrix, In scales, Out largest) {
  fill(largest, 0);
  for (Index i = 0; i < matrix.lines(); ++i) {
    const In line = matrix.line(i);
    double own = 0;
    const auto meet = [&](Index j, double entry) {
      own = std::max(own, std::abs(entry) * scales[j]);
      largest[j] = std::max(largest[j], std::abs(entry) * scales[i]);
    };
    if (matrix.is_sparse()) {
      const double* entry = line.data();
      for (const Index j : matrix.positions(i)) meet(j, *entry++);
    } else {
      for (Index j = 0; j < line.size(); ++j) meet(j, line[j]);
    }
    largest[i] = std::max(largest[i], own);
    if (i % 1024 == 1023) heed_interrupt();
  }
}

const Box& box_of(const OperatorProblem& problem) {
  return dynamic_cast<const Box&>(*problem.set());
}

}  // namespace

Vector equilibrating_scales(const Matrix& matrix) {
  Vector scales(matrix.rows(), 1);
  Vector largest(matrix.rows());
  for (Index pass = 0; pass < most_passes; ++pass) {
    find_largest(matrix, scales, largest);
    for (Index i = 0; i < scales.size(); ++i) largest[i] *= scales[i];
    const double most = survey(largest).most;
    if (std::ranges::all_of(largest,
                            [&](double size) { return size == 0 || even * size >= most; })) {
      break;
    }
    for (Index i = 0; i < scales.size(); ++i) {
      if (largest[i] > 0) scales[i] = std::min(widest, scales[i] * std::sqrt(most / largest[i]));
    }
  }
  if (survey(scales).most == 1) scales.clear();
  return scales;
}

std::unique_ptr<const Equilibrated> Equilibrated::of(const OperatorProblem& original) {
  if (dynamic_cast<const Box*>(original.set().get()) == nullptr) return nullptr;
  Vector scales = original.scales();
  return scales.empty() ? nullptr : std::make_unique<Equilibrated>(original, std::move(scales));
}

Equilibrated::Equilibrated(const OperatorProblem& original, Vector scales)
    : original_(original),
      scales_(std::move(scales)),
      x_(scales_.size()),
      f_(scales_.size()),
      problem_(restated()) {}

OperatorProblem Equilibrated::restated() const {
  const auto apply = [this](In u, Out f) {
    for (Index i = 0; i < u.size(); ++i) x_[i] = scales_[i] * u[i];
    original_.apply(x_, f);
    for (Index i = 0; i < f.size(); ++i) f[i] *= scales_[i];
  };
  const Box& box = box_of(original_);
  return {std::make_shared<Box>(from_original(box.lower()), from_original(box.upper())),
          {.apply = apply}};
}

Vector Equilibrated::from_original(In x) const {
  Vector u(x.size());
  for (Index i = 0; i < u.size(); ++i) u[i] = x[i] / scales_[i];
  return u;
}

void Equilibrated::to_original(In u, Out x) const {
  const Box& outer = box_of(original_);
  const Box& inner = box_of(problem_);
  for (Index i = 0; i < u.size(); ++i) {
    const double lower = outer.lower()[i];
    const double upper = outer.upper()[i];
    const double inside = std::clamp(scales_[i] * u[i], lower, upper);
    const double above = u[i] >= inner.upper()[i] ? upper : inside;
    x[i] = u[i] <= inner.lower()[i] ? lower : above;
  }
}

double Equilibrated::residual(In u, In f, Out scratch) const {
  to_original(u, x_);
  for (Index i = 0; i < f.size(); ++i) f_[i] = f[i] / scales_[i];
  return original_.residual(x_, f_, scratch);
}

}  // namespace poise
