// The compiler's portable vector types, for `*_kernels.cpp` files only.
//
// Everything here lives in a namespace named after the instruction set, so that the linker can
// never hand the AVX2 copy of a function to a processor that lacks it.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "poise/core/types.hpp"

namespace poise::POISE_ISA {

#ifdef __AVX512F__
inline constexpr Index pack_bytes = 64;
#elif defined(__AVX2__)
inline constexpr Index pack_bytes = 32;
#else
inline constexpr Index pack_bytes = 16;
#endif

using Doubles [[gnu::vector_size(pack_bytes)]] = double;
using Floats [[gnu::vector_size(pack_bytes)]] = float;
/// As many floats as `Doubles` has lanes.
using HalfFloats [[gnu::vector_size(pack_bytes / 2)]] = float;
using Bits [[gnu::vector_size(pack_bytes)]] = std::int64_t;

template <class Pack>
using Lane = std::remove_cvref_t<decltype(Pack{}[0])>;
template <class Pack>
inline constexpr Index lanes = sizeof(Pack) / sizeof(Lane<Pack>);

template <class Pack = Doubles>
Pack splat(Lane<Pack> value) {
  return value - Pack{};
}
template <class Pack>
Pack add(Pack a, Pack b) {
  return a + b;
}
template <class Pack>
Pack max(Pack a, Pack b) {
  return a > b ? a : b;
}
template <class Pack>
Pack min(Pack a, Pack b) {
  return a < b ? a : b;
}
inline Doubles abs(Doubles a) {
  return __builtin_bit_cast(Doubles, __builtin_bit_cast(Bits, a) & INT64_MAX);
}
inline HalfFloats narrow(Doubles a) { return __builtin_convertvector(a, HalfFloats); }
inline Doubles widen(HalfFloats a) { return __builtin_convertvector(a, Doubles); }

/// The `join` of all the lanes, in every lane.
template <class Pack, class Join, Index Apart = lanes<Pack> / 2>
[[gnu::always_inline]] inline Pack across(Pack a, Join join) {
  const Pack swapped = [&]<Index... K>(std::index_sequence<K...>) {
    return Pack{a[K ^ Apart]...};
  }(std::make_index_sequence<lanes<Pack>>());
  if constexpr (Apart == 1) {
    return join(a, swapped);
  } else {
    return across<Pack, Join, Apart / 2>(join(a, swapped), join);
  }
}
template <class Pack>
Lane<Pack> sum_of(Pack a) {
  return across(a, add<Pack>)[0];
}
template <class Pack>
Lane<Pack> max_of(Pack a) {
  return across(a, max<Pack>)[0];
}
inline double min_of(Doubles a) { return -max_of(-a); }

#ifdef __AVX512F__
inline bool any(Bits mask) { return _mm512_movepi64_mask(__builtin_bit_cast(__m512i, mask)) != 0; }
#elif defined(__AVX2__)
inline unsigned lanes_set(Bits mask) {
  return static_cast<unsigned>(_mm256_movemask_pd(__builtin_bit_cast(__m256d, mask)));
}
inline bool any(Bits mask) { return lanes_set(mask) != 0; }

/// Writes the `chosen` lanes from `end` on, and returns the new end. It may write a whole pack.
inline double* append(double* end, Doubles values, Bits chosen) {
  // For each choice of lanes, the halves of those doubles in order, one in each byte.
  static constexpr auto orders = [] {
    std::array<std::uint64_t, 16> table{};
    for (unsigned choice = 0; choice < table.size(); ++choice) {
      for (std::uint64_t lane = 4; lane-- > 0;) {
        if ((choice >> lane) & 1U) table[choice] = (table[choice] << 16U) + 0x0202 * lane + 0x0100;
      }
    }
    return table;
  }();
  const unsigned choice = lanes_set(chosen);
  const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&orders[choice]));
  const __m256 packed = _mm256_permutevar8x32_ps(__builtin_bit_cast(__m256, values), order);
  std::memcpy(end, &packed, sizeof packed);
  return end + __builtin_popcount(choice);
}
#else
inline bool any(Bits mask) { return sum_of(mask) != 0; }

inline double* append(double* end, Doubles values, Bits chosen) {
  for (Index k = 0; k < lanes<Doubles>; ++k) {
    *end = values[k];
    end -= chosen[k];
  }
  return end;
}
#endif

/// A position in a sweep at which a whole pack fits.
struct Whole {
  Index start;

  template <class Pack = Doubles>
  Pack load(const Lane<Pack>* from, Lane<Pack> /*fill*/ = 0) const {
    Pack pack;
    std::memcpy(&pack, from + start, sizeof pack);
    return pack;
  }
  template <class Pack>
  void store(Lane<Pack>* to, Pack pack) const {
    std::memcpy(to + start, &pack, sizeof pack);
  }
};

/// The end of a sweep, with at least one entry: lanes past it load as `fill` and are not stored.
struct Tail {
  Index start;
  Index count;

  template <class Pack = Doubles>
  Pack load(const Lane<Pack>* from, Lane<Pack> fill = 0) const {
    return [&]<Index... K>(std::index_sequence<K...>) {
      return Pack{(K == 0 || K < count ? from[start + K] : fill)...};
    }(std::make_index_sequence<lanes<Pack>>());
  }
  template <class Pack>
  void store(Lane<Pack>* to, Pack pack) const {
#pragma GCC unroll 8
    for (Index k = 0; k < lanes<Pack>; ++k) {
      if (k < count) to[start + k] = pack[k];
    }
  }
#ifdef __AVX512F__
  Doubles load(const double* from, double fill = 0) const {
    return _mm512_mask_loadu_pd(splat(fill), (1U << count) - 1, from + start);
  }
  void store(double* to, Doubles pack) const {
    _mm512_mask_storeu_pd(to + start, (1U << count) - 1, pack);
  }
#endif
};

/// Calls `body(at)` for each pack of `size` entries; `at` is a `Whole` or the `Tail`.
template <class Pack = Doubles, class Body>
[[gnu::always_inline, gnu::flatten]] inline void sweep(Index size, Body body) {
  Index start = 0;
  for (; start + lanes<Pack> <= size; start += lanes<Pack>) body(Whole{start});
  if (start < size) body(Tail{start, size - start});
}

/// Folds `term(at)` over a sweep with `join`, whose identity is `none`. Four running results hide
/// the latency. Unlike Eigen's reductions, the order of the terms does not depend on where the data
/// lies in memory, so neither does the last bit.
template <class Pack, class Join, class Term>
[[gnu::always_inline, gnu::flatten]] inline Pack fold(Index size, Pack none, Join join, Term term) {
  constexpr Index width = lanes<Pack>;
  Pack a = none;
  Pack b = none;
  Pack c = none;
  Pack d = none;
  Index start = 0;
  for (; start + 4 * width <= size; start += 4 * width) {
    a = join(a, term(Whole{start}));
    b = join(b, term(Whole{start + width}));
    c = join(c, term(Whole{start + 2 * width}));
    d = join(d, term(Whole{start + 3 * width}));
  }
  for (; start + width <= size; start += width) a = join(a, term(Whole{start}));
  if (start < size) b = join(b, term(Tail{start, size - start}));
  return join(join(a, b), join(c, d));
}

/// The sum of `term(at)`, which must be 0 in the lanes past the end.
template <class Pack = Doubles, class Term>
[[gnu::always_inline]] inline Lane<Pack> sum_over(Index size, Term term) {
  return sum_of(fold(size, Pack{}, add<Pack>, term));
}

/// The greatest of `size` values, none of them NaN.
template <class Pack = Doubles>
Lane<Pack> largest(const Lane<Pack>* values, Index size) {
  constexpr auto lowest = -std::numeric_limits<Lane<Pack>>::infinity();
  const auto load = [=](auto at) { return at.template load<Pack>(values, lowest); };
  return max_of(fold(size, splat<Pack>(lowest), max<Pack>, load));
}

/// The greatest of some values, and a rough sum of them. Some may be -infinity. `top` is NaN if
/// all are, or if any is NaN or +infinity.
struct Extent {
  double top;
  double sum;
};

inline Extent extent(In values) {
  // Two sums hide the latency. The cap keeps them from overflowing, so only a NaN makes them NaN.
  Doubles sum{};
  Doubles other{};
  const double top = max_of(fold(values.size(), splat(-infinity), max<Doubles>, [&](auto at) {
    const Doubles added = other + min(splat(1e290), at.load(values.data()));
    other = sum;
    sum = added;
    return at.load(values.data(), -infinity);
  }));
  const double total = sum_of(sum + other);
  return {total == total ? top + top * 0 : total, total};
}

}  // namespace poise::POISE_ISA
