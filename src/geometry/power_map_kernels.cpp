#include "geometry/power_map_kernels.hpp"

#include "core/simd_math.hpp"

namespace poise::POISE_ISA {
namespace {

// The functions of simd_math.hpp, extended to every double in their domains.

constexpr double rounder = 0x1.8p52 + 1023;

Doubles rounded(Doubles a) { return (a + rounder) - rounder; }
Doubles two_to(Doubles whole) { return from_bits(bits_of(whole + rounder) << 52U); }

Doubles sqrt(Doubles a) {
  for (Index k = 0; k < lanes<Doubles>; ++k) a[k] = __builtin_sqrt(a[k]);
  return a;
}

// e^z 2^t, as accurate as z is, however large t may be.
template <Index N>
[[gnu::always_inline]] inline Packs<N> exp(const Packs<N>& z, const Packs<N>& t = {}) {
  constexpr double ln2_high = 0x1.62e42feep-1;  // NOLINT(modernize-use-std-numbers): cut short
  constexpr double ln2_low = 0x1.a39ef35793c76p-33;
  const auto j = packs<N>([&](Index k) { return rounded(z[k] * std::numbers::log2e + t[k]); });
  const auto near_one = exp_moderate(packs<N>(
      [&](Index k) { return (z[k] + (t[k] - j[k]) * ln2_high) + (t[k] - j[k]) * ln2_low; }));
  return packs<N>([&](Index k) {
    const Doubles half = rounded(j[k] / 2);
    const Doubles value = near_one[k] * two_to(half) * two_to(j[k] - half);
    return abs(j[k]) > 1100 ? max(j[k], Doubles{}) * 1e308 : value;
  });
}

// A positive finite x as 2^j e^z, with |z| < 0.35.
template <Index N>
struct Logarithm {
  [[gnu::always_inline]] explicit Logarithm(const Packs<N>& x) {
    z = log1p_nonnegative(packs<N>([&](Index k) {
      const Bits tiny = x[k] < 0x1p-1000;
      const Unsigned whole = bits_of(tiny ? x[k] * 0x1p100 : x[k]);
      const Unsigned biased =
          (whole + (bits_of(splat(1)) - bits_of(splat(std::numbers::sqrt2 / 2)))) >> 52U;
      j[k] = from_bits(biased | bits_of(splat(0x1p52))) -
             (tiny ? splat(0x1p52 + 1123) : splat(0x1p52 + 1023));
      return from_bits(whole - ((biased - 1023) << 52U)) - 1;
    }));
  }

  Packs<N> j;
  Packs<N> z;
};

template <Index N>
[[gnu::always_inline]] inline Packs<N> log(const Packs<N>& x) {
  const Logarithm<N> parts(x);
  return packs<N>([&](Index k) {
    const Doubles value = parts.j[k] * std::numbers::ln2 + parts.z[k];
    const Doubles positive = x[k] < infinity ? value : x[k];
    return x[k] == 0 ? splat(-infinity) : positive;
  });
}

// x^a for an `a` other than 0.
template <Index N>
[[gnu::always_inline]] inline Packs<N> pow(const Packs<N>& x, double a) {
  // The product of this and j is exact.
  const double high = from_bits(bits_of(splat(a)) >> 12U << 12U)[0];
  const Logarithm<N> parts(x);
  const auto values = exp(packs<N>([&](Index k) {
                            return a * parts.z[k] + (a - high) * std::numbers::ln2 * parts.j[k];
                          }),
                          packs<N>([&](Index k) { return high * parts.j[k]; }));
  const Doubles at_zero = splat(a > 0 ? 0 : infinity);
  return packs<N>([&](Index k) {
    const Doubles positive = x[k] < infinity ? values[k] : 1 / at_zero;
    return x[k] == 0 ? at_zero : positive;
  });
}

// (e^(a t) - 1) / a, and its limit at a = 0.
template <Index N>
[[gnu::always_inline]] inline Packs<N> deformed(double a, const Packs<N>& t) {
  if (a == 0) return t;
  const auto z = packs<N>([&](Index k) { return a * t[k]; });
  const auto far = exp(z);
  const auto near = polynomial(z, 1.0, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040,
                               1. / 40320, 1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600,
                               1. / 6227020800, 1. / 87178291200);
  return packs<N>([&](Index k) { return abs(z[k]) < 0.5 ? t[k] * near[k] : (far[k] - 1) / a; });
}

// Writes `function` of each entry. It takes one pack, or else any `Packs`.
void map_each(In from, Out to, auto function) {
  sweep(from.size(), [=](auto at) { at.store(to.data(), function(at.load(from.data()))); });
}
[[gnu::noinline]] void map_packs(In from, Out to, auto function) {
  map_in_step({to.data(), from.size()}, [=](auto at) { return at.load(from.data()); }, function);
}

// The log-barrier and Tsallis-INF, with q = 0 and 1/2, need no logarithms for most of these.

void to_weights(double q, In dual, Out x, bool centred) {
  const double p = 1 / (1 - q);
  const double pole = centred ? p : 0;
  if (q == 1) {
    map_packs(dual, x, [](const auto& v) { return exp(v); });
  } else if (q == 0) {
    map_each(dual, x, [=](Doubles v) { return 1 / (pole - v); });
  } else if (q == 0.5) {
    map_each(dual, x, [=](Doubles v) { return 2 / (pole - v) * (2 / (pole - v)); });
  } else if (centred) {
    map_packs(dual, x, [=]<Index N>(const Packs<N>& v) {
      const auto base = packs<N>([&](Index k) { return 1 - v[k] / p; });
      const auto rough = log(base);
      return exp(packs<N>([&](Index k) {
        // What the base lost in its rounding.
        const Doubles lost = ((1 - base[k]) - v[k] / p) / base[k];
        return -p * (rough[k] + (lost == lost ? lost : Doubles{}));
      }));
    });
  } else {
    map_packs(dual, x, [=]<Index N>(const Packs<N>& u) {
      return pow(packs<N>([&](Index k) { return u[k] / -p; }), -p);
    });
  }
}

void to_dual(double q, In x, Out dual) {
  if (q == 1) {
    map_packs(x, dual, [](const auto& w) { return log(w); });
  } else if (q == 0) {
    map_each(x, dual, [](Doubles w) { return (w - 1) / w; });
  } else if (q == 0.5) {
    map_each(x, dual, [](Doubles w) { return 2 * ((w - 1) / (w + sqrt(w))); });
  } else {
    map_packs(x, dual, [=](const auto& w) { return deformed(q - 1, log(w)); });
  }
}

void to_function(double q, In x, Out values) {
  if (q == 0.5) {
    map_each(x, values, [](Doubles w) { return 0 - 4 * sqrt(w); });
  } else if (q == 0) {
    map_packs(x, values, []<Index N>(const Packs<N>& w) {
      const auto logs = log(w);
      return packs<N>([&](Index k) { return -logs[k]; });
    });
  } else if (q == 1) {
    map_packs(x, values, []<Index N>(const Packs<N>& w) {
      const auto logs = log(w);
      return packs<N>([&](Index k) { return w[k] > 0 ? w[k] * (logs[k] - 1) : w[k]; });
    });
  } else {
    map_packs(x, values, [=]<Index N>(const Packs<N>& w) {
      const auto powers = pow(w, q);
      return packs<N>([&](Index k) { return (0 - powers[k]) / (q * (1 - q)); });
    });
  }
}

double bregman(double q, Weights to, Weights from) {
  const auto sum_of_terms = [=](auto term) {
    return sum_over(to.x.size(), [=](auto at) {
      return term(at.load(to.x.data()), at.load(to.dual.data()), at.load(from.x.data()),
                  at.load(from.dual.data()));
    });
  };
  // The terms of this form cancel as q nears 0.
  if (q >= 0.05) {
    return sum_of_terms([=](Doubles x, Doubles u, Doubles y, Doubles v) {
             return (x > 0 ? x * (u - v) : Doubles{}) + (1 - (1 - q) * v) * (y - x);
           }) /
           q;
  }
  // With t = ln(x / y), a term is p y^q (e^t - 1 - (e^(q t) - 1) / q).
  const double p = 1 / (1 - q);
  return sum_of_terms([=](Doubles x, Doubles u, Doubles y, Doubles v) {
    const Doubles t = p * log(Packs<1>{(p - v) / (p - u)})[0];
    return (p - v) * ((x - y) - y * deformed(q, Packs<1>{t})[0]);
  });
}

// One weight's part in the divergence, from the ratio, which keeps its digits at any size. The
// first form cancels as q nears 1, and the second as it nears 0.
Doubles power_term(double q, Doubles x, Doubles y) {
  const Doubles rise = (x - y) / y;
  const Packs<1> t = log(Packs<1>{x / y});
  const Doubles shape =
      q < 0.5 ? (rise - deformed(q, t)[0]) / (1 - q) : (x / y * deformed(q - 1, t)[0] - rise) / q;
  const Doubles term = pow(Packs<1>{y}, q)[0] * (x == 0 ? splat(1 / q) : shape);
  return x == y ? Doubles{} : term;
}

double divergence(double q, In to, In from) {
  const auto x = [=](auto at) { return at.load(to.data(), 1); };
  // Dividing by a negative zero would give the wrong infinity.
  const auto y = [=](auto at) { return abs(at.load(from.data(), 1)); };
  if (q == 0.5) {
    return 2 * sum_over(to.size(), [=](auto at) {
             const Doubles root = sqrt(y(at));
             return (sqrt(x(at)) - root) * (sqrt(x(at)) - root) / root;
           });
  }
  if (q != 0 && q != 1) {
    return sum_over(to.size(), [=](auto at) { return power_term(q, x(at), y(at)); });
  }
  std::array<double, 1000> logs;
  double total = 0;
  for (Index first = 0; first < to.size(); first += logs.size()) {
    const Out some(logs.data(), min(logs.size(), to.size() - first));
    const auto on = [=](auto at) {
      at.start += first;
      return at;
    };
    map_in_step(
        some, [=](auto at) { return x(on(at)) / y(on(at)); }, [](const auto& r) { return log(r); });
    total += sum_over(some.size(), [=](auto at) {
      const Doubles rise = x(on(at)) - y(on(at));
      const Doubles t = at.load(some.data());
      return q == 1 ? x(on(at)) * t - rise : rise / y(on(at)) - t;
    });
  }
  return total;
}

constexpr PowerMapKernels table{to_weights, to_dual, to_function, bregman, divergence};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::PowerMapKernels poise::PowerMapKernels::POISE_ISA = poise::POISE_ISA::table;
