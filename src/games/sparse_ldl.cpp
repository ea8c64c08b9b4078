#include "games/sparse_ldl.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace poise {

SparseLdl::SparseLdl(Lower lower)
    : lower_(std::move(lower)),
      pivots_(lower_.starts.size() - 1),
      first_(size(), none),
      next_(size()),
      reached_(size(), none),
      column_(size()) {}

void SparseLdl::enlist(std::uint32_t k, std::uint32_t j) { next_[k] = std::exchange(first_[j], k); }

// A column's pattern is its own and those of the columns whose first entry is in its row.
bool SparseLdl::analyse() {
  const Index enough = entries() + (1U << 16U);
  for (auto j = static_cast<std::uint32_t>(starts_.size() - 1); j < size(); ++j) {
    if (entries() > enough) return false;
    const auto include = [&](std::uint32_t row) {
      if (std::exchange(reached_[row], j) != j) rows_.push_back(row);
    };
    for (std::uint32_t k = std::exchange(first_[j], none); k != none; k = next_[k]) {
      for (Index p = starts_[k] + 1; p < starts_[k + 1]; ++p) include(rows_[p]);
    }
    for (Index p = lower_.starts[j]; p < lower_.starts[j + 1]; ++p) include(lower_.rows[p]);
    const auto begin = rows_.begin() + static_cast<std::ptrdiff_t>(entries());
    if (!std::is_sorted(begin, rows_.end())) std::sort(begin, rows_.end());
    if (begin != rows_.end()) enlist(j, *begin);
    const auto count = static_cast<double>(rows_.end() - begin);
    multiplications_ += count * (count + 1) / 2;
    starts_.push_back(rows_.size());
  }
  return true;
}

bool SparseLdl::factor(In diagonal) {
  values_.resize(entries());
  for (Index work = 0; factored_ < size(); ++factored_) {
    if (work > (1U << 24U)) return false;
    work += factor_column(factored_, diagonal[factored_]);
  }
  factored_ = 0;
  return true;
}

Index SparseLdl::factor_column(std::uint32_t j, double diagonal) {
  for (Index p = lower_.starts[j]; p < lower_.starts[j + 1]; ++p) {
    column_[lower_.rows[p]] = lower_.values[p];
  }
  double pivot = diagonal;
  double magnitude = std::abs(diagonal);
  Index work = 0;
  for (std::uint32_t k = std::exchange(first_[j], none); k != none;) {
    const std::uint32_t following = next_[k];
    const Index at = reached_[k]++;
    const Index end = starts_[k + 1];
    const double factor = values_[at] * pivots_[k];
    pivot -= factor * values_[at];
    magnitude += std::abs(factor * values_[at]);
    for (Index p = at + 1; p < end; ++p) column_[rows_[p]] -= factor * values_[p];
    if (at + 1 < end) enlist(k, rows_[at + 1]);
    work += end - at + 8;
    k = following;
  }
  // A pivot that cancellation has left with no digits is raised to the size of its rounding.
  const double sign = std::copysign(1.0, diagonal);
  pivot = sign * std::max(sign * pivot, 4 * epsilon * magnitude);
  pivots_[j] = pivot;
  const double inverse = 1 / pivot;
  for (Index p = starts_[j]; p < starts_[j + 1]; ++p) {
    values_[p] = inverse * std::exchange(column_[rows_[p]], 0);
  }
  reached_[j] = starts_[j];
  if (starts_[j] < starts_[j + 1]) enlist(j, rows_[starts_[j]]);
  return work;
}

void SparseLdl::solve(Out x) const {
  for (Index j = 0; j < size(); ++j) {
    const double known = x[j];
    for (Index p = starts_[j]; p < starts_[j + 1]; ++p) x[rows_[p]] -= known * values_[p];
  }
  for (Index j = size(); j-- > 0;) {
    double value = x[j] / pivots_[j];
    // The last entries depend least on what has just been computed.
    for (Index p = starts_[j + 1]; p-- > starts_[j];) value -= values_[p] * x[rows_[p]];
    x[j] = value;
  }
}

}  // namespace poise
