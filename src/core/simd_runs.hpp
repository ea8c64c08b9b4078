// Short rows as runs of packs, for `*_kernels.cpp` files only.
#pragma once

#include "core/simd_math.hpp"

namespace poise::POISE_ISA {

inline constexpr Index pack = lanes<Doubles>;

template <Index N>
[[gnu::always_inline]] inline Packs<N> load(const double* from) {
  return packs<N>([=](Index k) { return Whole{k * pack}.load(from); });
}

template <Index N>
[[gnu::always_inline]] inline void store(double* to, const Packs<N>& values) {
  for (Index k = 0; k < N; ++k) Whole{k * pack}.store(to, values[k]);
}

template <Index N>
[[gnu::always_inline]] inline Packs<N> add_times(const Packs<N>& a, double factor,
                                                 const Packs<N>& b) {
  return packs<N>([&](Index k) { return a[k] + factor * b[k]; });
}

// Calls `body.operator()<N>(start)` on runs of N packs that cover [start, end). A run stays in
// registers.
template <class Body>
[[gnu::always_inline]] inline void in_runs(Index start, Index end, Body body) {
  for (; start + 6 * pack <= end; start += 6 * pack) body.template operator()<6>(start);
  if (start + 4 * pack == end) {
    body.template operator()<4>(start);
    return;
  }
  if (start + 3 * pack <= end) {
    body.template operator()<3>(start);
    start += 3 * pack;
  }
  if (start + 2 * pack <= end) {
    body.template operator()<2>(start);
  } else if (start < end) {
    body.template operator()<1>(start);
  }
}

}  // namespace poise::POISE_ISA
