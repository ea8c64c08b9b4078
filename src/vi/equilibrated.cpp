#include "vi/equilibrated.hpp"

#include <algorithm>

#include "poise/geometry/box.hpp"

namespace poise {

std::unique_ptr<const Equilibrated> Equilibrated::of(const OperatorProblem& original) {
  std::optional<Scales> scales = original.plain_box() != nullptr ? original.scales() : std::nullopt;
  return scales ? std::make_unique<Equilibrated>(original, std::move(*scales)) : nullptr;
}

Equilibrated::Equilibrated(const OperatorProblem& original, Scales scales)
    : original_(original),
      scales_(std::move(scales)),
      x_(scales_.rows.size()),
      f_(scales_.rows.size()),
      problem_(restated()) {}

OperatorProblem Equilibrated::restated() const {
  const auto apply = [this](In u, Out f) {
    for (Index i = 0; i < u.size(); ++i) x_[i] = scales_.columns[i] * u[i];
    original_.apply(x_, f);
    for (Index i = 0; i < f.size(); ++i) f[i] *= scales_.rows[i];
  };
  const Box& box = *original_.plain_box();
  return {std::make_shared<Box>(from_original(box.lower()), from_original(box.upper())),
          {.apply = apply}};
}

Vector Equilibrated::from_original(In x) const {
  Vector u(x.size());
  for (Index i = 0; i < u.size(); ++i) u[i] = x[i] / scales_.columns[i];
  return u;
}

void Equilibrated::to_original(In u, Out x) const {
  const Box& outer = *original_.plain_box();
  const Box& inner = *problem_.plain_box();
  for (Index i = 0; i < u.size(); ++i) {
    const double lower = outer.lower()[i];
    const double upper = outer.upper()[i];
    const double inside = std::clamp(scales_.columns[i] * u[i], lower, upper);
    const double above = u[i] >= inner.upper()[i] ? upper : inside;
    x[i] = u[i] <= inner.lower()[i] ? lower : above;
  }
}

double Equilibrated::residual(In u, In f, Out scratch) const {
  to_original(u, x_);
  for (Index i = 0; i < f.size(); ++i) f_[i] = f[i] / scales_.rows[i];
  return original_.residual(x_, f_, scratch);
}

}  // namespace poise
