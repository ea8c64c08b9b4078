#include "geometry/box_kernels.hpp"

#include "core/simd.hpp"

namespace poise::POISE_ISA {
namespace {

void clip_by(In point, auto lower, auto upper, Out nearest) {
  sweep(point.size(), [=](auto at) {
    at.store(nearest.data(), min(upper(at), max(lower(at), at.load(point.data()))));
  });
}

void clip(In point, In lower, In upper, Out nearest) {
  const auto each = [](In bounds) { return [=](auto at) { return at.load(bounds.data()); }; };
  clip_by(point, each(lower), each(upper), nearest);
}

void clip_all(In point, Interval bounds, Out nearest) {
  const auto all = [](double bound) { return [=](auto /*at*/) { return splat(bound); }; };
  clip_by(point, all(bounds.lower), all(bounds.upper), nearest);
}

bool all_within(In values, double lower, double upper) {
  const auto both = [](Bits a, Bits b) { return a & b; };
  return !any(~fold(values.size(), ~Bits{}, both, [=](auto at) {
    const Doubles value = at.load(values.data(), lower);
    return (value >= lower) & (value < upper);
  }));
}

constexpr BoxKernels table{clip, clip_all, all_within};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::BoxKernels poise::BoxKernels::POISE_ISA = poise::POISE_ISA::table;
