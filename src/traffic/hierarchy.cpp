#include "traffic/hierarchy.hpp"

#include <Eigen/OrderingMethods>
#include <algorithm>
#include <memory>
#include <utility>

#include "core/abandonable.hpp"
#include "core/check.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

// So many vertices take a few milliseconds to order, or to take out.
constexpr Slot many_vertices = 1U << 15U;

// The nodes that can be crossed, in an order of approximate minimum degree, which adds few edges.
std::vector<Slot> contraction_order(std::span<const LinkEnds> links,
                                    const std::vector<bool>& no_through) {
  const Slot nodes = to_slot(no_through.size());
  const SlotLists neighbours = SlotLists::grouped(nodes, [&](auto put) {
    for (Slot node = 0; node < nodes; ++node) put(node, node);
    for (const auto [tail, head] : links) {
      if (no_through[tail] || no_through[head]) continue;
      put(tail, head);
      put(head, tail);
    }
  });
  const auto pattern = std::make_shared<Eigen::SparseMatrix<char>>(nodes, nodes);
  pattern->reserve(static_cast<Eigen::Index>(neighbours.items.size()));
  std::vector<Slot> column;
  for (Slot node = 0; node < nodes; ++node) {
    column.assign(neighbours[node].begin(), neighbours[node].end());
    std::ranges::sort(column);
    column.erase(std::unique(column.begin(), column.end()), column.end());
    pattern->startVec(node);
    for (const Slot other : column) pattern->insertBack(other, node) = 1;
  }
  pattern->finalize();
  const auto permutation = std::make_shared<Eigen::AMDOrdering<int>::PermutationType>();
  const auto find = [pattern, permutation] {
    Eigen::AMDOrdering<int>()(pattern->selfadjointView<Eigen::Lower>(), *permutation);
  };
  nodes > many_vertices ? run_abandonable(find) : find();
  std::vector<Slot> order(permutation->indices().begin(), permutation->indices().end());
  std::erase_if(order, [&](Slot node) { return no_through[node]; });
  return order;
}

void end_neighbours(SlotLists& up) {
  if (up.items.size() >= no_slot / 2) refuse("the network is too large; leave out minor roads");
  std::sort(up.items.begin() + up.first.back(), up.items.end());
  up.end_list();
  if (up.size() % many_vertices == 0) heed_interrupt();
}

// Fills in the edges, given each vertex's higher neighbours by links, and says which vertices are
// in the core. The neighbours of a vertex that is taken out are handed to the lowest of them, and
// so on up, as in a symbolic Cholesky factorisation.
std::vector<bool> contract(const SlotLists& linked, Index widest, Hierarchy& into) {
  const Slot vertices = linked.size();
  std::vector<Slot>& upper = into.up.items;
  std::vector<bool> in_core(vertices);
  std::vector<Slot> seen_by(vertices, no_slot);
  // The lists handed to each vertex, chained through the vertices that they came from.
  std::vector<Slot> handed(vertices, no_slot);
  std::vector<Slot> next(vertices);
  std::vector<Slot> cursor(vertices);
  const auto hand_on = [&](Slot from, Slot edge) {
    if (edge >= into.up.first[from + 1]) return;
    cursor[from] = edge + 1;
    next[from] = std::exchange(handed[upper[edge]], from);
  };
  for (Slot vertex = 0; vertex < vertices; ++vertex) {
    const auto join = [&](Slot other) {
      if (std::exchange(seen_by[other], vertex) != vertex) upper.push_back(other);
    };
    const Slot start = into.up.first.back();
    for (const Slot other : linked[vertex]) join(other);
    for (Slot from = handed[vertex]; from != no_slot; from = next[from]) {
      for (Slot edge = cursor[from]; edge < into.up.first[from + 1]; ++edge) join(upper[edge]);
    }
    end_neighbours(into.up);
    if (vertex < into.terminals) continue;
    if (!in_core[vertex] && upper.size() - start <= widest) {
      hand_on(vertex, start);
      continue;
    }
    in_core[vertex] = true;
    for (const Slot other : into.up[vertex]) in_core[other] = true;
    for (Slot from = handed[vertex]; from != no_slot;) {
      const Slot passing = std::exchange(from, next[from]);
      hand_on(passing, cursor[passing]);
    }
  }
  return in_core;
}

// Sinks come first, then sources, and then the vertices that can be crossed.
Slot number_vertices(std::span<const LinkEnds> links, const std::vector<bool>& no_through,
                     Hierarchy& into) {
  const Slot closed = to_slot(static_cast<Index>(std::ranges::count(no_through, true)));
  into.source.resize(no_through.size());
  into.sink.resize(no_through.size());
  Slot vertices = 0;
  for (Slot node = 0; node < no_through.size(); ++node) {
    if (!no_through[node]) continue;
    into.source[node] = closed + vertices;
    into.sink[node] = vertices++;
  }
  vertices = into.terminals = 2 * closed;
  for (const Slot node : contraction_order(links, no_through)) {
    into.source[node] = into.sink[node] = vertices++;
  }
  into.nodes.resize(vertices);
  for (Slot node = 0; node < no_through.size(); ++node) {
    into.nodes[into.source[node]] = into.nodes[into.sink[node]] = node;
  }
  return vertices;
}

void plan_sweeps(const std::vector<bool>& in_core, Hierarchy& into) {
  into.search_work = into.edges();
  for (Slot vertex = 0; vertex < in_core.size(); ++vertex) {
    const bool is_source = vertex >= into.terminals / 2 && vertex < into.terminals;
    if (in_core[vertex]) {
      into.core.push_back(vertex);
      into.search_work += 16 * into.up[vertex].size();
    } else if (!is_source) {
      into.descent.push_back(vertex);
    }
  }
}

void plan_pricing(Hierarchy& into) {
  Index work = 0;
  for (Slot vertex = 0; vertex < into.below.size(); ++vertex) {
    for (const Slot edge : into.below[vertex]) work += into.up.first[into.lower[edge] + 1] - edge;
    if (work < (1U << 24U) && vertex + 1 < into.below.size()) continue;
    into.pricing_stops.push_back(vertex + 1);
    work = 0;
  }
}

}  // namespace

Hierarchy::Hierarchy(std::span<const LinkEnds> links, const std::vector<bool>& no_through,
                     Index widest) {
  const Slot vertices = number_vertices(links, no_through, *this);
  const SlotLists linked = SlotLists::grouped(vertices, [&](auto put) {
    for (const auto [tail, head] : links) {
      if (tail != head) put(std::min(source[tail], sink[head]), std::max(source[tail], sink[head]));
    }
  });
  const std::vector<bool> in_core = contract(linked, widest, *this);
  lower.reserve(edges());
  for (Slot vertex = 0; vertex < vertices; ++vertex) lower.resize(up.first[vertex + 1], vertex);
  heed_interrupt();
  below = SlotLists::grouped(vertices, [&](auto put) {
    for (Slot edge = up.first[terminals]; edge < edges(); ++edge) {
      if (!in_core[lower[edge]]) put(up.items[edge], edge);
    }
  });
  heed_interrupt();
  for (const auto [tail, head] : links) {
    const auto [low, high] = std::minmax(source[tail], sink[head]);
    const Slot edge =
        up.first[low] + to_slot(std::ranges::lower_bound(up[low], high) - up[low].begin());
    arc_of_link.push_back(tail == head ? no_slot : 2 * edge + (low == sink[head] ? 1 : 0));
  }
  plan_sweeps(in_core, *this);
  plan_pricing(*this);
}

}  // namespace poise
