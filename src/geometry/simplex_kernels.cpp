#include "geometry/simplex_kernels.hpp"

#include <cmath>

#include "core/simd.hpp"
#include "core/simd_math.hpp"

namespace poise::POISE_ISA {
namespace {

// Finds the shift at which sum max(0, point - shift * weight) = total, and writes those terms.
//
// The sum is convex, decreasing and piecewise linear in the shift. So from any start one Newton
// step lands at or below the root, and from there each step drops coordinates, until one drops
// none and is exact (Michelot's method).
template <class Weight>
double threshold(In point, Weight weight, double shift, double total, Out nearest) {
  double previous = infinity;
  for (bool first = true;; first = false) {
    Doubles mass{};
    Doubles slope{};
    Bits count{};
    sweep(point.size(), [&](auto at) {
      const Doubles value = at.load(point.data(), -infinity);
      const Bits active = value > shift * weight(at);
      mass += active ? value : Doubles{};
      slope += active ? weight(at) : Doubles{};
      count -= active;
    });
    const auto active = static_cast<double>(sum_of(count));
    if (active == 0 && first) {
      sweep(point.size(), [&](auto at) {
        mass += at.load(point.data());
        slope += weight(at);
      });
    } else if (active == 0 || active >= previous) {
      break;
    }
    const double next = (sum_of(mass) - total) / sum_of(slope);
    // A first step downwards may add coordinates, so its count says nothing about the next one.
    previous = first && next < shift ? infinity : active;
    shift = next;
  }
  sweep(point.size(), [&](auto at) {
    at.store(nearest.data(), max(at.load(point.data()) - shift * weight(at), Doubles{}));
  });
  return shift;
}

void project(In point, double total, Out nearest) {
  // Measured from the largest entry, the coordinates that survive keep all their digits.
  const double top = largest(point.data(), point.size());
  sweep(point.size(), [=](auto at) { at.store(nearest.data(), at.load(point.data()) - top); });
  const auto one = [](auto /*at*/) { return splat(1); };
  threshold(nearest, one, -total, total, nearest);
}

double project_weighted(In point, In weights, double total, Out nearest) {
  const auto weight = [&](auto at) { return at.load(weights.data()); };
  return threshold(point, weight, 0, total, nearest);
}

SimplexKernels::Normalizer softmax(In theta, double total, Out x) {
  const double top = largest(theta.data(), theta.size());
  const double factor = total / sum_over(theta.size(), [=](auto at) {
                          const Doubles weight =
                              exp_nonpositive(at.load(theta.data(), -infinity) - top);
                          at.store(x.data(), weight);
                          return weight;
                        });
  sweep(x.size(), [=](auto at) { at.store(x.data(), factor * at.load(x.data())); });
  return {top, std::log(factor)};
}

constexpr SimplexKernels table{project, project_weighted, softmax};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::SimplexKernels poise::SimplexKernels::POISE_ISA = poise::POISE_ISA::table;
