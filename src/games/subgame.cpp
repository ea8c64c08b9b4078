#include "games/subgame.hpp"

#include "core/parallel.hpp"
#include "core/vectors.hpp"

namespace poise {

Subgame::Subgame(const MatrixGame& game)
    : game_(game),
      scaling_{Vector(game.set()->dim())},
      tableau_({1, 1}, {game.matrix().rows() + 1, game.matrix().columns() + 1}, game.threads()),
      included_(game.set()->dim()) {
  *tableau_.entries().data = 0;
}

Subgame::Subgame(const MatrixGame& game, const PerPlayer<std::vector<Index>>& members,
                 Scaling scaling)
    : game_(game),
      scaling_(std::move(scaling)),
      tableau_({members[row_player].size() + 1, members[column_player].size() + 1},
               {game.matrix().rows() + 1, game.matrix().columns() + 1}, game.threads()),
      carried_(members),
      included_(game.set()->dim()) {
  const Block<double> entries = tableau_.entries();
  const auto& [rows, columns] = members;
  fill_payoffs(row_player, rows, columns, entries);
  for (Index j = 0; j < columns.size(); ++j) entries.row(rows.size())[j] = -factor(columns[j]);
  entries.row(rows.size())[columns.size()] = 0;
  for (const Index player : {row_player, column_player}) {
    for (const Index strategy : members[player]) included_[strategy] = true;
    carried_[player].push_back(included_.size() + player);
  }
}

Index Subgame::player_of(Index strategy) const {
  if (is_border(strategy)) return strategy - included_.size();
  return strategy < game_.part(column_player).start ? row_player : column_player;
}

void Subgame::fill_payoffs(Index player, const std::vector<Index>& own,
                           const std::vector<Index>& others, Block<double> out) const {
  const auto in_matrix = [&](std::vector<Index> strategies, Index owner) {
    for (Index& strategy : strategies) strategy -= game_.part(owner).start;
    return strategies;
  };
  const Matrix matrix = player == row_player ? game_.matrix() : game_.matrix().transposed();
  const std::vector<Index> rows = in_matrix(own, player);
  const std::vector<Index> columns = in_matrix(others, opponent_of(player));
  matrix.gather(rows, columns, out.data, out.stride, game_.threads());
  Vector factors;
  for (const Index other : others) factors.push_back(factor(other) / unit());
  parallel_split(own.size(), 4 * own.size() * others.size(), game_.threads(), [&](Range share) {
    for (Index p = share.start; p < share.start + share.size; ++p) {
      double* const row = out.row(p);
      const double own_factor = factor(own[p]);
      const double origin = scaling_.origin;
      for (Index q = 0; q < factors.size(); ++q)
        row[q] = (row[q] - origin) * own_factor * factors[q];
      row[factors.size()] = -own_factor;
    }
  });
}

void Subgame::read(Index side, Index line, Out entries) {
  side == 0 ? tableau_.read_row(line, entries) : tableau_.read_column(line, entries);
}

void Subgame::pivot(Index i, Index j, Out row, Out column) {
  tableau_.pivot(i, j, row, column);
  std::swap(carried_[0][i], carried_[1][j]);
}

Subgame::Opponents Subgame::opponents_of(Index player) const {
  const Index opponent = opponent_of(player);
  Opponents found;
  Place border{};
  for (const Index side : {player, opponent}) {
    for (Index line = 0; line < size(side); ++line) {
      const Index other = strategy(side, line);
      if (player_of(other) != opponent) continue;
      if (is_border(other)) {
        border = {side, line};
      } else {
        found.strategies.push_back(other);
        found.places.push_back({side, line});
      }
    }
  }
  found.places.push_back(border);
  return found;
}

void Subgame::add(Index player, const std::vector<Index>& strategies) {
  // A newcomer's slack depends on the opponent's probabilities: directly on those at home, and
  // through the tableau on those away, among which is the border.
  const Index count = strategies.size();
  const auto [others, places] = opponents_of(player);
  Vector payoffs(count * places.size());
  fill_payoffs(player, strategies, others, {payoffs.data(), count, places.size(), places.size()});

  const bool new_rows = player == row_player;
  const Block<double> added =
      new_rows ? tableau_.append_rows(count) : tableau_.append_columns(count);
  for (Index i = 0; i < added.rows; ++i) std::fill_n(added.row(i), added.columns, 0.0);
  Vector away(size(player) * count);
  for (Index p = 0; p < count; ++p) {
    for (Index q = 0; q < places.size(); ++q) {
      const double payoff = payoffs[p * places.size() + q];
      const auto [side, line] = places[q];
      if (side == player) {
        away[line * count + p] = new_rows ? payoff : -payoff;
      } else {
        (new_rows ? added.row(p)[line] : added.row(line)[p]) = payoff;
      }
    }
  }
  const Block<const double> through{away.data(), size(player), count, count};
  const auto old = tableau_.entries().rows_in({0, size(0)}).columns_in({0, size(1)}).read_only();
  kernels<ProductKernels>().subtract_product(added, new_rows ? through : old, new_rows,
                                             new_rows ? old : through);
  for (const Index newcomer : strategies) {
    carried_[player].push_back(newcomer);
    included_[newcomer] = true;
  }
}

double Subgame::variable(Index side, Index strategy, In probabilities, In slacks) const {
  const bool is_slack = player_of(strategy) == side;
  if (is_border(strategy)) return is_slack ? 0 : infinity;
  return is_slack ? slacks[strategy] * factor(strategy) / unit()
                  : probabilities[strategy] / factor(strategy);
}

Vector Subgame::on_lines(Index side, In probabilities, In slacks) const {
  Vector values;
  for (const Index on_line : carried_[side]) {
    values.push_back(variable(side, on_line, probabilities, slacks));
  }
  return values;
}

Vector Subgame::vertex_values(Index side, In probabilities, In slacks) {
  // These variables are 0 at the vertex.
  Vector across;
  for (const Index other : carried_[1 - side]) {
    across.push_back(variable(side, other, probabilities, slacks));
  }
  Vector values(size(side));
  const auto& products = kernels<ProductKernels>();
  (side == 0 ? products.dot_rows : products.add_rows)(tableau_.entries().read_only(), 0,
                                                      across.data(), values.data(), nullptr);
  add_scaled(on_lines(side, probabilities, slacks), side == 0 ? 1 : -1, values, values);
  return values;
}

Vector Subgame::at_home(In probabilities) const {
  Vector z(included_.size());
  for (const Index side : {row_player, column_player}) {
    for (const Index home : carried_[side]) {
      if (player_of(home) == side && !is_border(home)) z[home] = probabilities[home];
    }
  }
  return z;
}

Vector Subgame::mixes(const PerPlayer<Vector>& values, Vector z) const {
  for (const Index side : {row_player, column_player}) {
    for (Index line = 0; line < size(side); ++line) {
      const Index away = strategy(side, line);
      if (player_of(away) == side || is_border(away)) continue;
      z[away] += std::max(0.0, values[side][line]) * factor(away);
    }
    const Out mix = game_.part(opponent_of(side)).of(Out(z));
    scale(1 / sum(mix), mix, mix);
  }
  return z;
}

void Subgame::visit(Fields& fields) {
  fields("factors", scaling_.factors);
  fields("origin", scaling_.origin);
  fields("unit", scaling_.unit);
  fields.part("tableau", tableau_);
  const Index strategies = included_.size();
  fields.indices("rows", carried_[0], strategies + 2);
  fields.indices("columns", carried_[1], strategies + 2);

  // No strategy is carried twice, both borders are, and pivots only swap.
  std::vector<bool> carried(strategies + 2);
  Index row_strategies = 0;
  for (const std::vector<Index>& side : carried_) {
    for (const Index strategy : side) {
      fields.require(!carried[strategy]);
      carried[strategy] = true;
      row_strategies += player_of(strategy) == row_player ? 1 : 0;
    }
  }
  fields.require(carried[strategies] && carried[strategies + 1] && row_strategies == size(0) &&
                 size(0) == tableau_.rows() && size(1) == tableau_.columns());
  carried.resize(strategies);
  included_ = std::move(carried);
}

}  // namespace poise
