#include "games/primal_dual_kernels.hpp"

#include "core/simd.hpp"

namespace poise::POISE_ISA {
namespace {

void descend(In point, In weights, In old_loss, In new_loss, double step, double level, Out out) {
  sweep(point.size(), [=](auto at) {
    const Doubles excess = 2 * at.load(new_loss.data()) - at.load(old_loss.data()) - level;
    at.store(out.data(), at.load(point.data()) - step * at.load(weights.data()) * excess);
  });
}

void narrow_change(In point, In base, float* out) {
  // Smaller changes would give subnormal products, which some processors take ages over.
  constexpr double negligible = 1e-26;
  sweep(point.size(), [=](auto at) {
    const Doubles change = at.load(point.data()) - at.load(base.data());
    at.store(out, narrow(abs(change) < negligible ? Doubles{} : change));
  });
}

double add_change(In base, double factor, const float* change, Out out) {
  Doubles least = splat(infinity);
  sweep(base.size(), [=, &least](auto at) {
    const Doubles value =
        at.load(base.data(), infinity) + factor * widen(at.template load<HalfFloats>(change));
    at.store(out.data(), value);
    least = min(least, value);
  });
  return min_of(least);
}

double squared_distance(In weights, In a, In b) {
  return sum_over(a.size(), [=](auto at) {
    const Doubles difference = at.load(a.data()) - at.load(b.data());
    return at.load(weights.data()) * difference * difference;
  });
}

double product(In a, In b, In c, In d) {
  return sum_over(a.size(), [=](auto at) {
    return (at.load(a.data()) - at.load(b.data())) * (at.load(c.data()) - at.load(d.data()));
  });
}

void reflect(double share, In image, In anchor, Out point) {
  sweep(point.size(), [=](auto at) {
    const Doubles reflected = 2 * at.load(image.data()) - at.load(point.data());
    at.store(point.data(), share * reflected + (1 - share) * at.load(anchor.data()));
  });
}

constexpr PrimalDualKernels table{descend,          narrow_change, add_change,
                                  squared_distance, product,       reflect};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::PrimalDualKernels poise::PrimalDualKernels::POISE_ISA = poise::POISE_ISA::table;
