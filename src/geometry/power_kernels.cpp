#include "geometry/power_kernels.hpp"

#include <cmath>

#include "core/fetch_ahead.hpp"
#include "core/simd.hpp"
#include "core/simd_math.hpp"
#include "geometry/find_level.hpp"
#include "geometry/share_out.hpp"

namespace poise::POISE_ISA {
namespace {

// A long vector is shared between all processors, in parts that depend only on its size.
class Parts {
 public:
  static constexpr Index most = 128;

  explicit Parts(Index n) : n_(n), size_((n / most / 32 + 1) * 32) {}

  [[nodiscard]] Index count() const { return (n_ + size_ - 1) / size_; }
  /// Calls `visit(k, range)` for each.
  void each(const auto& visit) const {
    share_out(count(), 2 * n_, 0,
              [&](Index k) { visit(k, Range{k * size_, min(size_, n_ - k * size_)}); });
  }

 private:
  Index n_;
  Index size_;
};

struct Exponential {
  template <Index N>
  [[gnu::always_inline]] Packs<N> operator()(const Packs<N>& z) const {
    return exp_nonpositive(z);
  }
};

struct Logarithm {
  template <Index N>
  [[gnu::always_inline]] Packs<N> operator()(const Packs<N>& y) const {
    return log1p_nonnegative(y);
  }
};

// Out of line, the loop has the registers to itself.
[[gnu::noinline]] double exponentiate(const double* theta, double top, Out x) {
  return map_in_step(x, [=](auto at) { return at.load(theta, -infinity) - top; }, Exponential());
}

// Summing by blocks keeps the rounding of many equal terms from adding up.
double sum_by_blocks(Range whole, const auto& sum_of_block) {
  constexpr Index block = 5000;
  double total = 0;
  for (Index first = 0; first < whole.size; first += block) {
    total += sum_of_block(Range{whole.start + first, min(block, whole.size - first)});
  }
  return total;
}

double weigh(In theta, double top, Out x) {
  return sum_by_blocks({0, x.size()}, [=](Range block) {
    return exponentiate(theta.data() + block.start, top, {x.data() + block.start, block.size});
  });
}

void rescale(Out x, double factor) {
  sweep(x.size(), [=](auto at) { at.store(x.data(), factor * at.load(x.data())); });
}

// With exp, the first pass gives the root in closed form and every weight up to one factor.
[[gnu::noinline]] Shift plain_softmax(In theta, Out x) {
  const double top = largest(theta.data(), theta.size());
  const double factor = 1 / weigh(theta, top, x);
  rescale(x, factor);
  return {top, 0, factor};
}

// Each part is weighed from its own largest entry, while finding that has it in the cache.
[[gnu::noinline]] Shift long_softmax(In theta, Out x) {
  const Parts parts(x.size());
  std::array<double, Parts::most> tops{};
  std::array<double, Parts::most> totals{};
  parts.each([&](Index k, Range part) {
    tops[k] =
        max(largest(theta.data() + part.start, part.size), std::numeric_limits<double>::lowest());
    totals[k] = weigh(part.of(theta), tops[k], part.of(x));
  });
  const double top = largest(tops.data(), parts.count());
  double total = 0;
  for (Index k = 0; k < parts.count(); ++k) total += totals[k] * std::exp(tops[k] - top);
  const double factor = total > 0 ? 1 / total : std::numeric_limits<double>::quiet_NaN();
  parts.each([&](Index k, Range part) { rescale(part.of(x), factor * std::exp(tops[k] - top)); });
  return {top, 0, factor};
}

// The sum of the weights after a step along the gradient less its first entry; NaN if that
// overflows.
[[gnu::noinline]] double step_and_weigh(In theta, double step, In gradient, Range block,
                                        Out next_theta, Out x) {
  const double common = gradient[0];
  const double* const from = theta.data() + block.start;
  const double* const slope = gradient.data() + block.start;
  double* const to = next_theta.data() + block.start;
  Doubles poison{};
  const auto moved = [&](auto at) {
    fetch_ahead(slope + at.start);
    const Doubles change = step * (at.load(slope, common) - common);
    const Doubles exponent = at.load(from, -infinity) - change;
    poison += (at.load(from) - change) * 0;
    at.store(to, exponent);
    return min(exponent, splat(100));
  };
  const double total = map_in_step({x.data() + block.start, block.size}, moved, Exponential());
  return total + sum_of(poison);
}

// A step seldom moves the sum of the weights far from 1, so it need not wait for the largest. The
// exponentials are then found while the gradient comes from memory.
bool reweigh(In theta, double step, In gradient, Out next_theta, Out x) {
  const Parts parts(x.size());
  std::array<double, Parts::most> totals{};
  parts.each([&](Index k, Range part) {
    totals[k] = sum_by_blocks(part, [&](Range block) {
      return step_and_weigh(theta, step, gradient, block, next_theta, x);
    });
  });
  const double total = sum_over(parts.count(), [&](auto at) { return at.load(totals.data()); });
  if (!(total > 1e-7 && total < 1e7)) return false;
  parts.each([=, factor = 1 / total, level = std::log(total)](Index /*k*/, Range part) {
    rescale(part.of(x), factor);
    double* const dual = next_theta.data() + part.start;
    sweep(part.size, [=](auto at) { at.store(dual, at.load(dual) - level); });
  });
  return true;
}

// The softmax of a vector of N packs, which never leaves the registers. The last pack ends with the
// vector, and so may repeat entries of the one before.
template <Index N>
[[gnu::flatten, gnu::noinline]] Shift short_softmax(In theta, Out x) {
  constexpr Index width = lanes<Doubles>;
  const auto at = [&](Index k) {
    if constexpr (N == 1) {
      return Tail{0, theta.size()};
    } else {
      return Whole{k + 1 < N ? k * width : theta.size() - width};
    }
  };
  const auto values = packs<N>([&](Index k) { return at(k).load(theta.data(), -infinity); });
  const auto write = [&](const Packs<N>& weights) {
    static constexpr std::array<double, 16> fresh{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    const Index repeated = N == 1 ? 0 : N * width - theta.size();
    Doubles total = weights[N - 1] * Whole{8 - repeated}.load(fresh.data());
    for (Index k = 0; k + 1 < N; ++k) total += weights[k];
    const Doubles factor = 1 / across(total, add<Doubles>);
    for (Index k = 0; k < N; ++k) at(k).store(x.data(), factor * weights[k]);
    return factor[0];
  };
  // Moderate entries need not wait for the largest of them.
  Doubles size = abs(values[0]);
  for (Index k = 1; k < N; ++k) size = max(size, abs(values[k]));
  if (!any(size > 64)) return {0, 0, write(exp_moderate(values))};

  Doubles most = values[0];
  for (Index k = 1; k < N; ++k) most = max(most, values[k]);
  const auto top = across(most, max<Doubles>);
  return {top[0], 0, write(exp_nonpositive(packs<N>([&](Index k) { return values[k] - top; })))};
}

Shift softmax(In theta, Out x) {
  switch ((theta.size() - 1) / lanes<Doubles>) {
    case 0:
      return short_softmax<1>(theta, x);
    case 1:
      return short_softmax<2>(theta, x);
    case 2:
      return short_softmax<3>(theta, x);
    case 3:
      return short_softmax<4>(theta, x);
    default:
      return x.size() < PowerKernels::long_vector ? plain_softmax(theta, x)
                                                  : long_softmax(theta, x);
  }
}

// The exponent p. The log-barrier's 1 and Tsallis-INF's 2 are known to the compiler, and need no
// logarithms; `Known` is 0 for any other.
template <int Known>
struct Exponent {
  double any = Known;

  [[nodiscard]] double p() const { return Known == 0 ? any : Known; }
  /// psi'(v) / psi(v).
  [[nodiscard]] auto rate(auto v) const { return p() / (p() - v); }
  [[nodiscard]] double psi(double v) const {
    return Known == 0 ? std::exp(-any * std::log1p(-v / any)) : power(rate(v));
  }
  [[nodiscard]] auto power(auto rate) const { return Known == 1 ? rate : rate * rate; }
  /// The v at which psi(v) = 1 / count.
  [[nodiscard]] double level_of(double count) const {
    if (Known == 0) return -any * std::expm1(std::log(count) / any);
    return Known * (1 - (Known == 1 ? count : std::sqrt(count)));
  }
};

// s_k = sum x_i u_i^k, where u_i is the rate. Raising the level by e multiplies x_i by
// psi(e u_i), so these four numbers describe the sum near the level.
struct Moments {
  double s0, s1, s2, s3;

  Moments operator+(const Moments& other) const {
    return {s0 + other.s0, s1 + other.s1, s2 + other.s2, s3 + other.s3};
  }
};

// The series of psi about 0, as far as the cube.
struct Cubic {
  explicit Cubic(double p) : c2((1 + 1 / p) / 2), c3(c2 * (1 + 2 / p) / 3) {}

  double c2;
  double c3;
};

// Newton's step on the power mean s_0^(-1/p), which is linear in the level if all weights are tied.
double newton_step(auto exponent, double s0, double s1) { return exponent.level_of(s0) * s0 / s1; }

// The step that is exact for the two weights that have the same four moments. This is Gauss's
// quadrature rule, which lies below the sum because psi's fourth derivative is positive.
double gauss_step(auto exponent, const Moments& sums, double top_rate, double start, double room) {
  const double mean = sums.s1 / sums.s0;
  const double variance = sums.s2 / sums.s0 - mean * mean;
  if (!(variance > 1e-8 * mean * mean)) return start;
  const double skew = (sums.s3 / sums.s0 - mean * (3 * variance + mean * mean)) / variance;
  const double width = std::sqrt(skew * skew + 4 * variance);
  // The nodes lie at the roots of z^2 - skew z - variance; this form of the upper never cancels.
  const double above = skew > 0 ? (width + skew) / 2 : 2 * variance / (width - skew);
  const double below = variance / above;
  const double high = min(mean + above, top_rate);
  const double low = max(mean - below, 0.0);
  return find_level(min(start, room), room, [&](double step) {
    const double x_high = sums.s0 * (below / width) * exponent.psi(step * high);
    const double x_low = sums.s0 * (above / width) * exponent.psi(step * low);
    const double slope =
        x_high * high * exponent.rate(step * high) + x_low * low * exponent.rate(step * low);
    const double change = newton_step(exponent, x_high + x_low, slope);
    return Probe{step + change, std::abs(change) * top_rate < 1e-3};
  });
}

template <int Known>
class PowerSearch {
 public:
  PowerSearch(Exponent<Known> exponent, In theta, Out x)
      : exponent_(exponent), theta_(theta), x_(x) {}

  Shift run(double guess) {
    const auto [top, total] = extent(theta_);
    if (top != top) return {top, top};
    top_ = top;
    // The largest weight is at least 1 / n. By Jensen's inequality the cold start, at which the
    // mean coordinate has that weight, is above the root.
    const auto n = static_cast<double>(theta_.size());
    const double lowest = exponent_.level_of(n);
    const double start = guess == guess ? top + guess : lowest + (top - total / n);
    const double level =
        find_level(min(max(start, lowest), 0.0), 0, [this](double at) { return probe(at); });
    if (x_.size() < PowerKernels::long_vector) {
      write(level, {0, x_.size()});
    } else {
      Parts(x_.size()).each([&](Index /*k*/, Range part) { write(level, part); });
    }
    return {top, level};
  }

 private:
  [[nodiscard]] auto dual_at(double level, Index first) const {
    return [theta = theta_.data() + first, top = top_, level](auto at) {
      return (at.load(theta, -infinity) - top) + level;
    };
  }

  // For a general exponent this leaves the weights in x. Its three loops each fit the registers,
  // and a block stays in the nearest cache between them.
  [[nodiscard]] Moments measure(double level, Range part) const {
    constexpr Index block = 1024;
    const Exponent<Known> exponent = exponent_;
    Moments sums{};
    const Index end = part.start + part.size;
    for (Index first = part.start; first < end; first += block) {
      const Index size = min(block, end - first);
      double* const x = x_.data() + first;
      const auto dual = dual_at(level, first);
      if constexpr (Known == 0) {
        const double factor = -1 / exponent.p();
        map_in_step({x, size}, [=](auto at) { return factor * dual(at); }, Logarithm());
        map_in_step({x, size}, [=](auto at) { return -exponent.p() * at.load(x); }, Exponential());
      }
      Doubles s0{};
      Doubles s1{};
      Doubles s2{};
      Doubles s3{};
      sweep(size, [&](auto at) {
        const Doubles u = exponent.rate(dual(at));
        const Doubles weight = Known == 0 ? at.load(x) : exponent.power(u);
        s0 += weight;
        s1 += weight * u;
        s2 += weight * (u * u);
        s3 += (weight * u) * (u * u);
      });
      sums = sums + Moments{sum_of(s0), sum_of(s1), sum_of(s2), sum_of(s3)};
    }
    return sums;
  }

  [[nodiscard, gnu::noinline]] Moments measure_by_parts(double level) const {
    std::array<Moments, Parts::most> of_parts{};
    Parts(x_.size()).each([&](Index k, Range part) { of_parts[k] = measure(level, part); });
    Moments sums{};
    for (const Moments& more : of_parts) sums = sums + more;
    return sums;
  }

  Probe probe(double level) {
    const Moments sums = x_.size() < PowerKernels::long_vector ? measure(level, {0, x_.size()})
                                                               : measure_by_parts(level);
    measured_at_ = level;
    const double top_rate = exponent_.rate(level);
    const double e = newton_step(exponent_, sums.s0, sums.s1);
    // So near the root, the term that the cubic leaves out is below a rounding.
    if ((1 + 3 / exponent_.p()) * std::abs(e) * top_rate <= 3e-4) {
      const Cubic series(exponent_.p());
      const double a = series.c2 * sums.s2;
      const double b = series.c3 * sums.s3;
      const double excess = (sums.s0 - 1) + e * (sums.s1 + e * (a + e * b));
      return {level + (e - excess / (sums.s1 + e * (2 * a + 3 * e * b))), true};
    }
    // On a short vector another pass costs less than a better step.
    if (theta_.size() < 64) return {level + e, false};
    return {level + gauss_step(exponent_, sums, top_rate, e, -level), false};
  }

  void write(double level, Range part) const {
    const Exponent<Known> exponent = exponent_;
    double* const x = x_.data() + part.start;
    if constexpr (Known == 0) {
      const Cubic series(exponent.p());
      sweep(part.size,
            [=, e = level - measured_at_, dual = dual_at(measured_at_, part.start)](auto at) {
              const Doubles z = e * exponent.rate(dual(at));
              at.store(x, at.load(x) + at.load(x) * z * (1 + z * (series.c2 + z * series.c3)));
            });
    } else {
      sweep(part.size, [=, dual = dual_at(level, part.start)](auto at) {
        at.store(x, exponent.power(exponent.rate(dual(at))));
      });
    }
  }

  Exponent<Known> exponent_;
  In theta_;
  Out x_;
  double top_ = 0;
  double measured_at_ = 0;
};

Shift to_simplex(double p, In theta, Out x, double guess) {
  if (p == 1) return PowerSearch<1>({}, theta, x).run(guess);
  if (p == 2) return PowerSearch<2>({}, theta, x).run(guess);
  return PowerSearch<0>({p}, theta, x).run(guess);
}

constexpr PowerKernels table{softmax, to_simplex, reweigh};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::PowerKernels poise::PowerKernels::POISE_ISA = poise::POISE_ISA::table;
