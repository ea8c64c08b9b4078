#include <cmath>

#include "core/check.hpp"
#include "core/dispatch.hpp"
#include "geometry/power_kernels.hpp"
#include "poise/geometry/potential.hpp"

namespace poise {
namespace {

// (e^(a t) - 1) / a, and its limit at a = 0.
double deformed(double a, double t) { return a == 0 ? t : std::expm1(a * t) / a; }

}  // namespace

PowerPotential::PowerPotential(double q) : q_(q), kernels_(&kernels<PowerKernels>()) {
  if (std::isnan(q) || q < 0 || q > 1)
    refuse("Tsallis has q = ", q, "; it must lie between 0 and 1");
  if (q == 1) closed_form_ = kernels_->softmax;
}

std::unique_ptr<const Mirror> PowerPotential::on(const SetPtr& set) const {
  return mirror_of(std::make_shared<Tsallis>(q_), set);
}

void PowerPotential::to_weights(Out dual, bool centred) const {
  const double p = limit();
  for (double& v : dual) {
    if (q_ == 1) {
      v = std::exp(v);
    } else {
      v = centred ? std::exp(-p * std::log1p(-v / p)) : std::pow(-v / p, -p);
    }
  }
}

void PowerPotential::to_dual(Out x) const {
  for (double& value : x) value = deformed(q_ - 1, std::log(value));
}

void PowerPotential::to_function(Out x) const {
  for (double& value : x) {
    if (q_ == 0) {
      value = -std::log(value);
    } else if (value > 0) {
      value = q_ == 1 ? value * (std::log(value) - 1) : -std::pow(value, q_) / (q_ * (1 - q_));
    }
  }
}

Shift PowerPotential::to_simplex(In theta, Out x, double guess) const {
  return q_ == 1 ? kernels_->softmax(theta, x) : kernels_->to_simplex(limit(), theta, x, guess);
}

double PowerPotential::bregman(Weights to, Weights from) const {
  const double p = limit();
  if (q_ >= 0.05) return kernels_->scaled_bregman(p, to, from) / q_;
  double total = 0;
  for (Index i = 0; i < to.x.size(); ++i) {
    // With t = ln(to / from), the term is p from^q (e^t - 1 - (e^(q t) - 1) / q).
    const double inverse_rate = 1 - from.dual[i] / p;
    const double t = p * std::log(inverse_rate / (1 - to.dual[i] / p));
    total += p * inverse_rate * ((to.x[i] - from.x[i]) - from.x[i] * deformed(q_, t));
  }
  return total;
}

}  // namespace poise
