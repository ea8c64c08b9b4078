#include "traffic/search_kernels.hpp"

#include "core/simd.hpp"

namespace poise::POISE_ISA {
namespace {

using Edges = SearchKernels::Edges;
using Labels = SearchKernels::Labels;
using Vertices = SearchKernels::Vertices;

/// Something of an edge's climbing arc, and of its descending one.
using BothCosts [[gnu::vector_size(16)]] = double;
using BothWays [[gnu::vector_size(16)]] = std::int64_t;

void shorten(Edges edges, Vertices below_first, const std::uint32_t* below, double* cost,
             std::int64_t* way, std::uint32_t* edge_to) {
  for (Index vertex = 0; vertex + 1 < below_first.size(); ++vertex) {
    for (auto edge = edges.first[vertex]; edge < edges.first[vertex + 1]; ++edge) {
      edge_to[edges.upper[edge]] = edge;
    }
    for (auto k = below_first[vertex]; k < below_first[vertex + 1]; ++k) {
      const Index near = below[k];
      const Index end = edges.first[edges.tails[2 * near] + 1];
      const BothCosts near_cost{cost[2 * near + 1], cost[2 * near]};
      BothWays through = BothWays{} + static_cast<std::int64_t>((near << 32U) + near);
      for (Index far = near + 1; far < end; ++far) {
        const Whole at{2 * Index{edge_to[edges.upper[far]]}};
        const BothCosts offered = near_cost + Whole{2 * far}.load<BothCosts>(cost);
        const auto known = at.load<BothCosts>(cost);
        through += 1;
        at.store(cost, min(offered, known));
        at.store(way, offered < known ? through : at.load<BothWays>(way));
      }
    }
  }
}

constexpr Index packs = batch_size / lanes<Doubles>;
constexpr Whole pack(Index k) { return {k * lanes<Doubles>}; }

void climb(Edges edges, const double* cost, Vertices vertices, Labels labels) {
  for (const Index vertex : vertices) {
    std::array<Doubles, packs> here;
    for (Index k = 0; k < packs; ++k) here[k] = pack(k).load(labels.distance[vertex].lane.data());
    const Index end = edges.first[vertex + 1];
    for (Index edge = edges.first[vertex]; edge < end; ++edge) {
      double* const distance = labels.distance[edges.upper[edge]].lane.data();
      std::int64_t* const arc = labels.arc[edges.upper[edge]].lane.data();
      const Doubles step = splat(cost[2 * edge]);
      const Bits this_arc = splat<Bits>(static_cast<std::int64_t>(2 * edge));
      for (Index k = 0; k < packs; ++k) {
        const Doubles offered = here[k] + step;
        const Doubles known = pack(k).load(distance);
        pack(k).store(distance, min(offered, known));
        pack(k).store(arc, offered < known ? this_arc : pack(k).load<Bits>(arc));
      }
    }
  }
}

bool descend(Edges edges, const double* cost, Vertices vertices, Labels labels) {
  Bits fell{};
  for (Index position = vertices.size(); position-- > 0;) {
    const Index vertex = vertices[position];
    double* const distance = labels.distance[vertex].lane.data();
    std::int64_t* const arc = labels.arc[vertex].lane.data();
    std::array<Doubles, packs> least;
    std::array<Bits, packs> best{};
    least.fill(splat(infinity));
    const Index end = edges.first[vertex + 1];
    Bits this_arc = splat<Bits>(2 * std::int64_t{edges.first[vertex]} + 1);
    for (Index edge = edges.first[vertex]; edge < end; ++edge, this_arc += 2) {
      const double* const above = labels.distance[edges.upper[edge]].lane.data();
      const Doubles step = splat(cost[2 * edge + 1]);
      for (Index k = 0; k < packs; ++k) {
        const Doubles offered = pack(k).load(above) + step;
        best[k] = offered < least[k] ? this_arc : best[k];
        least[k] = min(least[k], offered);
      }
    }
    for (Index k = 0; k < packs; ++k) {
      if (labels.reached[vertex]) {
        const Doubles known = pack(k).load(distance);
        fell |= least[k] < known;
        best[k] = least[k] < known ? best[k] : pack(k).load<Bits>(arc);
        least[k] = min(least[k], known);
      }
      pack(k).store(distance, least[k]);
      pack(k).store(arc, best[k]);
    }
  }
  return any(fell);
}

constexpr SearchKernels table{shorten, climb, descend};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::SearchKernels poise::SearchKernels::POISE_ISA = poise::POISE_ISA::table;
