#include "traffic/recent_moves.hpp"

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

void RecentMoves::combine(const BranchLoads& state, Out branch_changes) const {
  const Index count = moves_.size();
  Vector costs;
  Vector slopes;
  for (const BranchLoads::Load& load : state.loads) {
    costs.push_back(load.cost);
    slopes.push_back(load.slope);
  }
  // Each row holds the curvatures that one move shares with the others, and last its descent.
  std::vector<Vector> rows(count, Vector(count + 1));
  Vector weighted(slopes.size());
  for (Index i = 0; i < count; ++i) {
    std::ranges::transform(slopes, moves_[i].links, weighted.begin(), std::multiplies());
    for (Index j = 0; j <= i; ++j) rows[i][j] = rows[j][i] = dot(weighted, moves_[j].links);
    // Moves are often nearly parallel. This keeps the system definite, so it needs no pivoting.
    rows[i][i] = rows[i][i] * (1 + 1e-8) + 1e-300;
    rows[i][count] = -dot(costs, moves_[i].links);
  }
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < count; ++j) {
      if (j != i) add_scaled(rows[j], -rows[j][i] / rows[i][i], rows[i], rows[j]);
    }
  }
  fill(branch_changes, 0);
  for (Index i = 0; i < count; ++i) {
    add_scaled(branch_changes, rows[i][count] / rows[i][i], moves_[i].branches, branch_changes);
  }
}

}  // namespace poise
