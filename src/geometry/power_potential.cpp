#include <cmath>

#include "core/check.hpp"
#include "core/dispatch.hpp"
#include "geometry/power_kernels.hpp"
#include "geometry/power_map_kernels.hpp"
#include "poise/geometry/potential.hpp"

namespace poise {

PowerPotential::PowerPotential(double q) : q_(q), kernels_(&kernels<PowerKernels>()) {
  if (std::isnan(q) || q < 0 || q > 1)
    refuse("Tsallis has q = ", q, "; it must lie between 0 and 1");
  if (q == 1) closed_form_ = kernels_->softmax;
}

std::unique_ptr<const Mirror> PowerPotential::on(const SetPtr& set) const {
  return mirror_of(std::make_shared<Tsallis>(q_), set);
}

void PowerPotential::to_weights(In dual, Out x, bool centred) const {
  kernels<PowerMapKernels>().to_weights(q_, dual, x, centred);
}

void PowerPotential::to_dual(In x, Out dual) const {
  kernels<PowerMapKernels>().to_dual(q_, x, dual);
}

void PowerPotential::to_function(In x, Out values) const {
  kernels<PowerMapKernels>().to_function(q_, x, values);
}

Shift PowerPotential::to_simplex(In theta, Out x, double guess) const {
  return q_ == 1 ? kernels_->softmax(theta, x) : kernels_->to_simplex(limit(), theta, x, guess);
}

double PowerPotential::bregman(Weights to, Weights from) const {
  return kernels<PowerMapKernels>().bregman(q_, to, from);
}

}  // namespace poise
