#include "traffic/search_kernels.hpp"

#include "core/simd.hpp"

namespace poise::POISE_ISA {
namespace {

using Edges = SearchKernels::Edges;
using Vertices = SearchKernels::Vertices;

/// The cost of an edge's climbing arc, and of its descending one.
using BothCosts [[gnu::vector_size(16)]] = double;

void shorten(Edges edges, Range vertices, double* cost, std::uint32_t* edge_to) {
  for (Index vertex = vertices.start; vertex < vertices.start + vertices.size; ++vertex) {
    for (auto edge = edges.first[vertex]; edge < edges.first[vertex + 1]; ++edge) {
      edge_to[edges.upper[edge]] = edge;
    }
    for (auto k = edges.below_first[vertex]; k < edges.below_first[vertex + 1]; ++k) {
      const Index near = edges.below[k];
      const Index end = edges.first[edges.lower[near] + 1];
      const BothCosts near_cost{cost[2 * near + 1], cost[2 * near]};
      for (Index far = near + 1; far < end; ++far) {
        const Whole at{2 * Index{edge_to[edges.upper[far]]}};
        const BothCosts offered = near_cost + Whole{2 * far}.load<BothCosts>(cost);
        at.store(cost, min(offered, at.load<BothCosts>(cost)));
      }
    }
  }
}

constexpr Index packs = batch_size / lanes<Doubles>;
constexpr Whole pack(Index k) { return {k * lanes<Doubles>}; }

void climb(Edges edges, const double* cost, Vertices vertices, PerOrigin* distance) {
  for (const Index vertex : vertices) {
    std::array<Doubles, packs> here;
    for (Index k = 0; k < packs; ++k) here[k] = pack(k).load(distance[vertex].lane.data());
    const Index end = edges.first[vertex + 1];
    for (Index edge = edges.first[vertex]; edge < end; ++edge) {
      double* const above = distance[edges.upper[edge]].lane.data();
      const Doubles step = splat(cost[2 * edge]);
      for (Index k = 0; k < packs; ++k) {
        pack(k).store(above, min(here[k] + step, pack(k).load(above)));
      }
    }
  }
}

bool descend(Edges edges, const double* cost, Vertices vertices, const std::uint8_t* reached,
             PerOrigin* distance) {
  Bits fell{};
  for (Index position = vertices.size(); position-- > 0;) {
    const Index vertex = vertices[position];
    double* const here = distance[vertex].lane.data();
    std::array<Doubles, packs> least;
    least.fill(splat(infinity));
    // The nearest neighbour comes last, as its distance may have only just been found.
    for (Index edge = edges.first[vertex + 1]; edge-- > edges.first[vertex];) {
      const double* const above = distance[edges.upper[edge]].lane.data();
      const Doubles step = splat(cost[2 * edge + 1]);
      for (Index k = 0; k < packs; ++k) least[k] = min(least[k], pack(k).load(above) + step);
    }
    for (Index k = 0; k < packs; ++k) {
      if (reached[vertex]) {
        const Doubles known = pack(k).load(here);
        fell |= least[k] < known;
        least[k] = min(least[k], known);
      }
      pack(k).store(here, least[k]);
    }
  }
  return any(fell);
}

Choices choose(const PerOrigin* distance, Index vertex, const std::uint32_t* tails,
               std::span<const std::uint32_t> links, const double* link_cost) {
  using Counts [[gnu::vector_size(pack_bytes / 2)]] = std::int32_t;
  std::array<Doubles, packs> least;
  least.fill(splat(infinity));
  std::array<Doubles, packs> best{};
  Doubles count{};
  for (Index link = 0; link < links.size(); ++link, count += 1) {
    const Doubles cost = splat(link_cost[links[link]]);
    for (Index k = 0; k < packs; ++k) {
      const Doubles trifle = 8 * epsilon * pack(k).load(distance[vertex].lane.data());
      const Doubles offered = pack(k).load(distance[tails[link]].lane.data()) + max(cost, trifle);
      best[k] = offered < least[k] ? count : best[k];
      least[k] = min(least[k], offered);
    }
  }
  Choices choices;
  for (Index k = 0; k < packs; ++k) {
    pack(k).store(choices.data(), __builtin_convertvector(best[k], Counts));
  }
  return choices;
}

constexpr SearchKernels table{shorten, climb, descend, choose};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::SearchKernels poise::SearchKernels::POISE_ISA = poise::POISE_ISA::table;
