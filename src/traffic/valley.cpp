#include "traffic/valley.hpp"

#include "core/cholesky_factor.hpp"

namespace poise {
namespace {

// They are so few that factoring their Hessian costs about as much as a few visits to all trades.
std::vector<Slot> furthest(const Trades& trades, In crept) {
  std::vector<std::pair<double, Slot>> ranked(trades.size());
  for (Slot k = 0; k < trades.size(); ++k) {
    ranked[k] = {-std::abs(trades[k].allowed(crept[k])) * std::sqrt(trades[k].slope), k};
  }
  const auto affordable = static_cast<Index>(std::sqrt(trades.work()));
  std::vector<Slot> chosen(std::min<Index>({ranked.size(), affordable, 128}));
  std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(chosen));
  for (Index i = 0; i < chosen.size(); ++i) chosen[i] = ranked[i].second;
  return chosen;
}

// How much a unit of each chosen trade takes from the saving of each, in the upper triangle. Some
// trades are sums of others, so a little is added to the diagonal.
Vector hessian(const Trades& trades, Slots chosen) {
  const Index count = chosen.size();
  Vector matrix(count * count);
  Vector rises = trades.no_rises();
  for (Index i = 0; i < count; ++i) {
    trades.suppose(chosen[i], 1, rises);
    for (Index j = i; j < count; ++j) matrix[i * count + j] = trades.loss(chosen[j], rises);
    trades.suppose(chosen[i], -1, rises);
    matrix[i * count + i] *= 1 + 1e-10;
  }
  return matrix;
}

}  // namespace

Index follow_valley(const Trades& trades, In crept, Out amounts) {
  const std::vector<Slot> chosen = furthest(trades, crept);
  const Index count = chosen.size();
  Vector matrix = hessian(trades, chosen);
  Vector rises = trades.no_rises();
  for (Index k = 0; k < amounts.size(); ++k) trades.suppose(k, amounts[k], rises);
  Vector savings(count);
  for (Index i = 0; i < count; ++i)
    savings[i] = trades[chosen[i]].saving - trades.loss(chosen[i], rises);

  // Newton's step goes as far as the first bound. That trade then drops out, and the rest go on.
  CholeskyFactor factor;
  Index steps = 0;
  for (Index stopped = 0; stopped < count && steps < 32; ++steps) {
    factor.assign(matrix, count);
    factor.factor();
    Vector way = savings;
    factor.solve(way);
    double length = 1;
    stopped = count;
    for (Index i = 0; i < count; ++i) {
      const Trades::Trade& trade = trades[chosen[i]];
      const double room = (way[i] > 0 ? trade.most : trade.least) - amounts[chosen[i]];
      if (std::abs(room) >= length * std::abs(way[i])) continue;
      length = room / way[i];
      stopped = i;
    }
    for (Index i = 0; i < count; ++i) {
      amounts[chosen[i]] = trades[chosen[i]].allowed(amounts[chosen[i]] + length * way[i]);
      savings[i] *= 1 - length;
      if (stopped < count) matrix[std::min(i, stopped) * count + std::max(i, stopped)] = 0;
    }
  }
  return steps * count * count * count / 64;
}

}  // namespace poise
