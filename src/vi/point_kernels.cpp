#include "vi/point_kernels.hpp"

#include "core/fetch_ahead.hpp"
#include "core/simd.hpp"

namespace poise::POISE_ISA {
namespace {

// A long vector is taken in blocks that stay in the first-level cache, so that each array comes
// from memory once, however often it is used.
constexpr Index block = 512;

Index block_size(Index start, Index n) { return n - start < block ? n - start : block; }

struct SecantSums {
  void add(Doubles dx, Doubles df) {
    xx += dx * dx;
    xf += dx * df;
    ff += df * df;
  }
  [[nodiscard]] SecantProducts total() const { return {sum_of(xx), sum_of(xf), sum_of(ff)}; }

  Doubles xx{};
  Doubles xf{};
  Doubles ff{};
};

SecantProducts secant(PointView from, PointView to, Index n) {
  SecantSums sums;
  sweep(n, [&](auto at) {
    sums.add(at.load(to.x) - at.load(from.x), at.load(to.f) - at.load(from.f));
  });
  return sums.total();
}

SquaredNorms complete(In z, double step, In x, In f, Out w) {
  Doubles xx{};
  Doubles ff{};
  Doubles ww{};
  const double rate = 1 / step;
  sweep(z.size(), [&](auto at) {
    const Doubles point = at.load(x.data());
    const Doubles image = at.load(f.data());
    const Doubles total = image + rate * (at.load(z.data()) - point);
    at.store(w.data(), total);
    xx += point * point;
    ff += image * image;
    ww += total * total;
  });
  return {sum_of(xx), sum_of(ff), sum_of(ww)};
}

void correlate(std::span<const PointView> points, Index n, Out with_difference, Out with_last) {
  const Index count = points.size() - 1;
  for (Index j = 0; j < count; ++j) with_difference[j] = with_last[j] = 0;
  for (Index start = 0; start < n; start += block) {
    const double* last = points[count].w + start;
    const double* before = points[count - 1].w + start;
    for (Index j = 0; j < count; ++j) {
      const double* to = points[j + 1].w + start;
      const double* from = points[j].w + start;
      Doubles by_difference{};
      Doubles by_last{};
      sweep(block_size(start, n), [&](auto at) {
        const Doubles difference = at.load(to) - at.load(from);
        by_difference += difference * (at.load(last) - at.load(before));
        by_last += difference * at.load(last);
      });
      with_difference[j] += sum_of(by_difference);
      with_last[j] += sum_of(by_last);
    }
  }
}

Extrapolation extrapolate(std::span<const PointView> points, In weights, double step, Out z) {
  Doubles zz{};
  SecantSums sums;
  sweep(z.size(), [&](auto at) {
    Doubles x = at.load(points[0].x);
    Doubles f = at.load(points[0].f);
    Doubles move{};
    Doubles change{};
    Doubles correction{};
    for (Index j = 0; j < weights.size(); ++j) {
      fetch_ahead(points[j].x + at.start);
      fetch_ahead(points[j].f + at.start);
      const Doubles next_x = at.load(points[j + 1].x);
      const Doubles next_f = at.load(points[j + 1].f);
      move = next_x - x;
      change = next_f - f;
      correction += weights[j] * (move - step * change);
      x = next_x;
      f = next_f;
    }
    const Doubles result = x - (correction + step * f);
    at.store(z.data(), result);
    zz += result * result;
    sums.add(move, change);
  });
  return {sum_of(zz), sums.total()};
}

constexpr PointKernels table{complete, secant, correlate, extrapolate};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::PointKernels poise::PointKernels::POISE_ISA = poise::POISE_ISA::table;
