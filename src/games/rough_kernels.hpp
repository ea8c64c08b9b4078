// The inner loops of `RoughPayoffs`.
#pragma once

#include <cstdint>
#include <span>

#include "core/product_kernels.hpp"

namespace poise {

/// Sparse lines are stored this many abreast, so that one vector instruction serves them all.
inline constexpr Index slice_width = 8;

/// A rough payoff is cut off at this size, and is 0 below its inverse, so that no product or square
/// overflows or turns subnormal.
inline constexpr float rough_limit = 1e11F;

struct Moments {
  double mean = 0;
  double variance = 0;
};

struct RoughKernels {
  /// out = (line - shift) * factor, within the limits above.
  void (*narrow)(In line, double shift, double factor, float* out);
  void (*transpose)(Block<const float> a, Block<float> out);
  float (*largest)(std::span<const float> line);
  /// Of line - offsets, under weights that sum to 1.
  Moments (*moments)(std::span<const float> line, const float* offsets, const float* weights);
  /// out = sum of v[k] * (row k of a), over the k in `used`.
  void (*combine)(Block<const float> a, std::span<const std::uint32_t> used, const float* v,
                  float* out);
  /// Writes the products with `v` of `slice_width` lines, stored interleaved and `depth` long.
  void (*multiply_slice)(const float* values, const std::int32_t* indices, Index depth,
                         const float* v, float* out);

  static const RoughKernels baseline, avx2;
};

}  // namespace poise
