#include "geometry/simplex_kernels.hpp"

#include "core/simd.hpp"
#include "geometry/find_level.hpp"
#include "geometry/share_out.hpp"

namespace poise::POISE_ISA {
namespace {

// The level at which sum max(0, point + level * weight) = total. The sum is piecewise linear, so
// each Newton step drops coordinates, until one drops none and is exact (Michelot's method).
template <class Weight>
double clipped_level(In point, Weight weight, double start, double total) {
  return find_level(start, infinity, [&](double level) {
    Doubles mass{};
    Doubles slope{};
    sweep(point.size(), [&](auto at) {
      const Doubles value = at.load(point.data(), -infinity);
      const Bits active = value > -level * weight(at);
      mass += active ? value : Doubles{};
      slope += active ? weight(at) : Doubles{};
    });
    // With nothing active the tangent is flat; the sum without its clipping also lies below.
    if (sum_of(slope) == 0) {
      sweep(point.size(), [&](auto at) {
        mass += at.load(point.data());
        slope += weight(at);
      });
    }
    const double next = (total - sum_of(mass)) / sum_of(slope);
    return Probe{next, next == level};
  });
}

// Packs the entries of `values` - `top` that exceed `floor` at the start of `kept`, which may be
// `values`, and returns them.
Out survivors(In values, double top, double floor, Out kept) {
  constexpr Index width = lanes<Doubles>;
  double* end = kept.data();
  Index i = 0;
  for (; i + 4 * width <= values.size(); i += 4 * width) {
    const auto pack = [&](Index k) { return Whole{i + k * width}.load(values.data()); };
    const Doubles a = pack(0);
    const Doubles b = pack(1);
    const Doubles c = pack(2);
    const Doubles d = pack(3);
    if (!any(max(max(a, b), max(c, d)) - top > floor)) continue;
    for (const Doubles value : {a, b, c, d}) end = append(end, value - top, value - top > floor);
  }
  for (; i < values.size(); ++i) {
    *end = values[i] - top;
    end += *end > floor;
  }
  return {kept.data(), end};
}

// The level for the entries `left` that may survive, measured from the largest. Overwrites them.
double level_of(Out left, double total) {
  // While many are left, Newton's steps also remove the coordinates that they drop. Each is added
  // to the survivors, so that the sums shrink to the total and their rounding with them.
  double level = 0;
  bool settled = false;
  while (left.size() > 32) {
    const Index count = left.size();
    const double mass = sum_over(count, [=](auto at) { return at.load(left.data()); });
    // A margin for the sum's rounding saves coordinates from being removed by mistake. Once a step
    // has removed none, one more makes up for both.
    const double margin = settled ? 0 : epsilon * max(mass, -mass);
    const double step = (total - mass) / static_cast<double>(count) + margin;
    level += step;
    if (settled) break;
    left = survivors(left, -step, 0, left);
    settled = left.size() == count;
  }
  if (!settled) level += clipped_level(left, [](auto /*at*/) { return splat(1); }, total, total);
  return level;
}

void write_clipped(In point, Shift shift, Out nearest) {
  sweep(point.size(), [=](auto at) {
    at.store(nearest.data(), max((at.load(point.data()) - shift.top) + shift.root, Doubles{}));
  });
}

Shift project_whole(In point, double total, Out nearest) {
  // Measured from the largest entry, the coordinates that survive keep all their digits.
  const double top = extent(point).top;
  if (top != top) {
    sweep(point.size(), [=](auto at) { at.store(nearest.data(), splat(top)); });
    return {top, top};
  }
  const Shift shift{top, level_of(survivors(point, top, -total, nearest), total)};
  write_clipped(point, shift, nearest);
  return shift;
}

// The largest entry, or NaN if any is NaN or +infinity. Clearing `cleared` in the same loop lets
// the writes go on while the reads wait for memory.
double top_while_clearing(In values, Out cleared) {
  Bits valid = ~Bits{};
  const double top = max_of(fold(values.size(), splat(-infinity), max<Doubles>, [&](auto at) {
    const Doubles value = at.load(values.data(), -infinity);
    at.store(cleared.data(), Doubles{});
    valid &= value < infinity;
    return value;
  }));
  return any(~valid) ? std::numeric_limits<double>::quiet_NaN() : top;
}

// A long vector's projection is often 0 nearly everywhere. Knowing each block's largest entry, it
// visits most blocks only once.
[[gnu::noinline]] Shift project_by_blocks(In point, double total, Out nearest, int threads) {
  std::array<double, 2048> tops{};
  // All blocks but the first start on a cache line of `nearest`, so that no write straddles two.
  const Index skew = __builtin_bit_cast(std::uintptr_t, nearest.data()) / sizeof(double) % 8;
  const Index n = point.size();
  const auto size = max<Index>(256, ((n + skew) / tops.size() / 32 + 1) * 32);
  const Index blocks = (n + skew + size - 1) / size;
  const auto block = [&](Index k) {
    const Index start = k == 0 ? 0 : k * size - skew;
    return Range{start, min((k + 1) * size - skew, n) - start};
  };
  // An entry here costs a fraction of one in a product with a matrix.
  share_out(blocks, n / 4, threads, [&](Index k) {
    tops[k] = top_while_clearing(block(k).of(point), block(k).of(nearest));
  });
  const double top = extent({tops.data(), blocks}).top;
  if (top != top) return project_whole(point, total, nearest);
  Index count = 0;
  for (Index k = 0; k < blocks; ++k) {
    if (tops[k] - top <= -total) continue;
    count += survivors(block(k).of(point), top, -total, nearest.subspan(count)).size();
  }
  const Shift shift{top, level_of(nearest.first(count), total)};
  // The survivors, and at most a pack beyond them, have overwritten the first zeros.
  for (Index k = 0; k < blocks; ++k) {
    if (block(k).start < count + lanes<Doubles> || (tops[k] - top) + shift.root > 0) {
      write_clipped(block(k).of(point), shift, block(k).of(nearest));
    }
  }
  return shift;
}

Shift project(In point, double total, Out nearest, int threads) {
  if (point.size() < 10'000) return project_whole(point, total, nearest);
  return project_by_blocks(point, total, nearest, threads);
}

double project_weighted(In point, In weights, double total, Out nearest) {
  const auto weight = [&](auto at) { return at.load(weights.data()); };
  const double level = clipped_level(point, weight, 0, total);
  sweep(point.size(), [&](auto at) {
    at.store(nearest.data(), max(at.load(point.data()) + level * weight(at), Doubles{}));
  });
  return -level;
}

constexpr SimplexKernels table{project, project_weighted};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::SimplexKernels poise::SimplexKernels::POISE_ISA = poise::POISE_ISA::table;
