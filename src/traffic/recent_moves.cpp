#include "traffic/recent_moves.hpp"

#include "core/parallel.hpp"
#include "core/vectors.hpp"

namespace poise {

void RecentMoves::add(In branch_changes, In link_changes) {
  constexpr Index most = 12;
  Move move;
  if (moves_.size() == most) {
    move = std::move(moves_.back());
    moves_.pop_back();
  }
  move.branches.assign(branch_changes.begin(), branch_changes.end());
  move.links.assign(link_changes.begin(), link_changes.end());
  moves_.push_front(std::move(move));
}

// Over these links, each move gets a row: the curvatures that it shares with the others, and last
// its descent.
Vector RecentMoves::products(const BranchLoads& state, Range links) const {
  const Index count = moves_.size();
  const auto changes = [&](Index move) { return links.of(In(moves_[move].links)); };
  const auto loads = links.of(std::span(state.loads));
  Vector costs(links.size);
  Vector slopes(links.size);
  std::ranges::transform(loads, costs.begin(), &BranchLoads::Load::cost);
  std::ranges::transform(loads, slopes.begin(), &BranchLoads::Load::slope);
  Vector rows(count * (count + 1));
  Vector weighted(links.size);
  for (Index i = 0; i < count; ++i) {
    std::ranges::transform(slopes, changes(i), weighted.begin(), std::multiplies());
    for (Index j = 0; j <= i; ++j) {
      rows[i * (count + 1) + j] = rows[j * (count + 1) + i] = dot(weighted, changes(j));
    }
    rows[i * (count + 1) + count] = -dot(costs, changes(i));
  }
  return rows;
}

void RecentMoves::combine(const BranchLoads& state, int threads, Out branch_changes) const {
  // So many links of all the moves stay in the nearest cache.
  constexpr Index block = 384;
  std::vector<Vector> parts((state.loads.size() + block - 1) / block);
  parallel_for(state.loads.size(), block, state.parts() > 1 ? threads : 1,
               [&](Range links) { parts[links.start / block] = products(state, links); });
  const Index count = moves_.size();
  Vector rows(count * (count + 1));
  for (const Vector& part : parts) add_scaled(rows, 1, part, rows);
  const auto row = [&](Index i) { return Out(rows).subspan(i * (count + 1), count + 1); };
  // Moves are often nearly parallel. This keeps the system definite, so it needs no pivoting.
  for (Index i = 0; i < count; ++i) row(i)[i] = row(i)[i] * (1 + 1e-8) + 1e-300;
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < count; ++j) {
      if (j != i) add_scaled(row(j), -row(j)[i] / row(i)[i], row(i), row(j));
    }
  }
  fill(branch_changes, 0);
  for (Index i = 0; i < count; ++i) {
    add_scaled(branch_changes, row(i)[count] / row(i)[i], moves_[i].branches, branch_changes);
  }
}

}  // namespace poise
