#include "poise/games/built_in.hpp"

#include <array>

#include "core/check.hpp"

namespace poise {
namespace {

using Split = std::vector<Index>;

// In lexicographic order, from all on the last field to all on the first.
std::vector<Split> splits(Index soldiers, Index fields) {
  constexpr Index most_splits = 30'000;
  Split split(fields);
  split.back() = soldiers;
  std::vector<Split> all{split};
  while (split.front() < soldiers) {
    if (all.size() == most_splits) {
      refuse(soldiers, " soldiers have over ", most_splits,
             " splits; use fewer soldiers or fields");
    }
    Index last = fields - 1;
    while (split[last] == 0) --last;
    const Index rest = split[last] - 1;
    split[last] = 0;
    ++split[last - 1];
    split.back() = rest;
    all.push_back(split);
  }
  return all;
}

std::vector<std::string> labels_of(const std::vector<Split>& strategies) {
  std::vector<std::string> labels;
  for (const Split& split : strategies) {
    std::string& label = labels.emplace_back();
    for (const Index soldiers : split) label += concat(label.empty() ? "" : "+", soldiers);
  }
  return labels;
}

Payoffs rock_paper_scissors() {
  const std::vector<std::string> moves{"rock", "paper", "scissors"};
  return {Matrix{{0, -1, 1}, {1, 0, -1}, {-1, 1, 0}}, moves, moves};
}

struct BuiltIn {
  std::string_view name;
  Payoffs (*make)();
};

constexpr std::array<BuiltIn, 2> games{{
    {"rock-paper-scissors", rock_paper_scissors},
    {"blotto", [] { return blotto(12, 10, Vector{5, 4, 3, 2}); }},
}};

}  // namespace

Payoffs blotto(Index row_soldiers, Index column_soldiers, In field_values) {
  if (field_values.empty()) refuse("Blotto has no fields; give the value of at least one");
  const std::vector<Split> rows = splits(row_soldiers, field_values.size());
  const std::vector<Split> columns = splits(column_soldiers, field_values.size());
  Vector values;
  values.reserve(rows.size() * columns.size());
  for (const Split& row : rows) {
    for (const Split& column : columns) {
      double& payoff = values.emplace_back();
      for (Index k = 0; k < row.size(); ++k) {
        if (row[k] != column[k]) payoff += row[k] > column[k] ? field_values[k] : -field_values[k];
      }
    }
  }
  return {Matrix::dense({rows.size(), columns.size()}, std::move(values)), labels_of(rows),
          labels_of(columns)};
}

std::vector<std::string_view> built_in_games() {
  std::vector<std::string_view> names;
  names.reserve(games.size());
  for (const BuiltIn& game : games) names.push_back(game.name);
  return names;
}

std::optional<Payoffs> built_in_game(std::string_view name) {
  for (const BuiltIn& game : games) {
    if (game.name == name) return game.make();
  }
  return std::nullopt;
}

}  // namespace poise
