#include "games/pure.hpp"

#include <algorithm>
#include <numeric>

namespace poise {
namespace {

// `sign` turns the payoffs into the gains of the player whose strategies are the matrix's lines.

// The line with the best worst gain. Most lines are ruled out by their first few entries.
std::pair<Index, double> safest_line(const Matrix& matrix, double sign) {
  std::pair<Index, double> best{0, -infinity};
  Index refuter = 0;  // the position that ruled out the last line, and likely one near the next's
  for (Index k = 0; k < matrix.lines(); ++k) {
    const In line = matrix.line(k);
    double worst = line.size() < matrix.length() ? 0 : infinity;
    for (Index seen = 0; seen < line.size() && worst > best.second; ++seen, ++refuter) {
      if (refuter >= line.size()) refuter = 0;
      worst = std::min(worst, sign * line[refuter]);
    }
    refuter -= refuter > 0 ? 1 : 0;
    if (worst > best.second) best = {k, worst};
  }
  return best;
}

// A position at which no line gains more than `level`.
std::optional<Index> holding_position(const Matrix& matrix, double sign, double level) {
  if (!matrix.is_sparse()) {
    std::vector<Index> open(matrix.length());
    std::iota(open.begin(), open.end(), 0);
    for (Index k = 0; k < matrix.lines() && !open.empty(); ++k) {
      std::erase_if(open, [&, line = matrix.line(k)](Index p) { return sign * line[p] > level; });
    }
    return open.empty() ? std::nullopt : std::optional(open.front());
  }
  std::vector<Index> above(matrix.length(), level < 0 ? matrix.lines() : 0);
  for (Index k = 0; k < matrix.lines(); ++k) {
    const double* entry = matrix.line(k).data();
    for (const Index p : matrix.positions(k)) {
      above[p] += sign * *entry++ > level ? 1 : 0;
      above[p] -= level < 0 ? 1 : 0;
    }
  }
  const auto found = std::find(above.begin(), above.end(), 0);
  if (found == above.end()) return std::nullopt;
  return static_cast<Index>(found - above.begin());
}

}  // namespace

std::optional<Vector> pure_equilibrium(const MatrixGame& game) {
  const Matrix& matrix = game.matrix();
  const bool by_rows = matrix.order() == Order::row_major;
  const double sign = by_rows ? 1 : -1;
  const auto [line, level] = safest_line(matrix, sign);
  const std::optional<Index> position = holding_position(matrix, sign, level);
  if (!position) return std::nullopt;
  Vector z(game.set()->dim());
  z[by_rows ? line : *position] = 1;
  z[game.part(column_player).start + (by_rows ? *position : line)] = 1;
  return z;
}

}  // namespace poise
