// The loops of a search for cheapest routes. See `Hierarchy`.
#pragma once

#include <array>
#include <cstdint>

#include "poise/core/types.hpp"

namespace poise {

/// How many origins are searched from at once, one in each lane.
inline constexpr Index batch_size = 8;

template <class T>
struct alignas(64) PerOrigin {
  std::array<T, batch_size> lane;
};

struct SearchKernels {
  using Vertices = std::span<const std::uint32_t>;

  /// The arrays of a `Hierarchy`.
  struct Edges {
    const std::uint32_t* first;
    const std::uint32_t* upper;
    const std::uint32_t* tails;
  };

  /// Each vertex's distance from each origin, and the last arc of the way there. Only a vertex that
  /// is `reached` has a distance before the descent.
  struct Labels {
    PerOrigin<double>* distance;
    PerOrigin<std::int64_t>* arc;
    const std::uint8_t* reached;
  };

  /// Lowers the `cost` of each arc to that of the cheapest way through lower vertices. `way` then
  /// gets the edges from the vertex in between to the lower end, in its high half, and to the upper
  /// end. `scratch` has room for each vertex.
  void (*shorten)(Edges edges, Vertices below_first, const std::uint32_t* below, double* cost,
                  std::int64_t* way, std::uint32_t* scratch);

  /// Relaxes the arcs that climb from `vertices`, in order.
  void (*climb)(Edges edges, const double* cost, Vertices vertices, Labels labels);

  /// Relaxes the arcs that descend to `vertices`, from the last to the first, and says whether any
  /// distance fell.
  bool (*descend)(Edges edges, const double* cost, Vertices vertices, Labels labels);

  static const SearchKernels baseline, avx2;
};

}  // namespace poise
