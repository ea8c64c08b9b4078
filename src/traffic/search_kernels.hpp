// The loops of a search for cheapest routes. See `Hierarchy`.
#pragma once

#include <array>
#include <cstdint>

#include "poise/core/types.hpp"

namespace poise {

/// How many origins are searched from at once, one in each lane.
inline constexpr Index batch_size = 16;

/// A vertex's distance from each of them.
struct alignas(64) PerOrigin {
  std::array<double, batch_size> lane;
};

/// For each of them, a position in a list of links.
using Choices = std::array<std::int32_t, batch_size>;

struct SearchKernels {
  using Vertices = std::span<const std::uint32_t>;

  /// The arrays of a `Hierarchy`.
  struct Edges {
    const std::uint32_t* first;
    const std::uint32_t* upper;
    const std::uint32_t* lower;
    const std::uint32_t* below_first;
    const std::uint32_t* below;
  };

  /// Lowers the `cost` of the arcs above some `vertices` to that of the cheapest way through lower
  /// vertices. `scratch` has room for each vertex.
  void (*shorten)(Edges edges, Range vertices, double* cost, std::uint32_t* scratch);

  /// Relaxes the arcs that climb from `vertices`, in order.
  void (*climb)(Edges edges, const double* cost, Vertices vertices, PerOrigin* distance);

  /// Relaxes the arcs that descend to `vertices`, from the last to the first, and says whether any
  /// distance fell. Only a vertex that is `reached` has a distance beforehand.
  bool (*descend)(Edges edges, const double* cost, Vertices vertices, const std::uint8_t* reached,
                  PerOrigin* distance);

  /// Finds the last link of the cheapest route to a vertex, among those into it, which leave the
  /// `tails`. A link that costs nothing loses a tie, as it may only lead back from a dead end.
  Choices (*choose)(const PerOrigin* distance, Index vertex, const std::uint32_t* tails,
                    std::span<const std::uint32_t> links, const double* link_cost);

  static const SearchKernels baseline, avx2, avx512;
};

}  // namespace poise
