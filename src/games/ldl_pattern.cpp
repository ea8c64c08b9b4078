#include "games/ldl_pattern.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "games/panel_kernels.hpp"

namespace poise {

LdlPattern::LdlPattern(std::vector<Number> places, std::vector<Coupling> couplings)
    : places_(std::move(places)),
      couplings_(std::move(couplings)),
      first_waiting_(places_.size(), none),
      seen_by_(places_.size(), none) {}

bool LdlPattern::analyse() {
  if (stage_ == Stage::number) {
    arrange(places_, &Coupling::row);
    stage_ = Stage::order;
  } else if (stage_ == Stage::order) {
    own_ = postorder();
    for (Number& place : places_) place = own_[place];
    stage_ = Stage::sort;
  } else if (stage_ == Stage::sort) {
    arrange(own_, &Coupling::column);
    stage_ = Stage::fill;
  } else {
    const Index enough = entries_ + (1U << 17U);
    while (next_ < places_.size() && entries_ < enough) add_column();
    if (next_ == places_.size() && open_width_ > 0) close_panel();
  }
  return next_ == places_.size();
}

void LdlPattern::arrange(std::span<const Number> numbers, Number Coupling::* key) {
  column_starts_.assign(places_.size() + 1, 0);
  for (Coupling& coupling : couplings_) {
    const auto [column, row] = std::minmax(numbers[coupling.row], numbers[coupling.column]);
    coupling = {row, column, coupling.value};
    ++column_starts_[coupling.*key];
  }
  std::partial_sum(column_starts_.begin(), column_starts_.end(), column_starts_.begin());
  std::vector<Coupling> grouped(couplings_.size());
  for (const Coupling& coupling : couplings_) grouped[--column_starts_[coupling.*key]] = coupling;
  couplings_ = std::move(grouped);
}

// A column's parent is the first row in which L has an entry (Liu, 1986). Numbering each subtree
// together changes no fill, and makes neighbours of the columns that are alike.
std::vector<LdlPattern::Number> LdlPattern::postorder() const {
  const auto size = static_cast<Number>(places_.size());
  std::vector<Number> parents(size + 1, size);
  std::vector<Number> ancestors(size, size);
  for (const auto& [row, column, value] : couplings_) {
    for (Number j = column; j < row;) {
      if (ancestors[j] == size) parents[j] = row;
      j = std::exchange(ancestors[j], row);
    }
  }
  std::vector<Number> counts(size + 1, 1);
  for (Number j = 0; j < size; ++j) counts[parents[j]] += counts[j];
  std::vector<Number> numbers(size);
  std::vector<Number> ends(size + 1, size);  // of the numbers that are left for the children
  for (Number j = size; j-- > 0;) {
    numbers[j] = ends[j] = ends[parents[j]] - 1;
    ends[parents[j]] -= counts[j];
  }
  return numbers;
}

// A column's pattern is the matrix's own and those of its children.
void LdlPattern::add_column() {
  const Number j = next_;
  own_.clear();
  const auto include = [&](Number row) {
    if (std::exchange(seen_by_[row], j) != j) own_.push_back(row);
  };
  for (Number child = first_waiting_[j]; child != none; child = next_waiting_[child]) {
    for (const Number row : rows(child).subspan(width(child) + 1)) include(row);
  }
  for (const Coupling& coupling : column(j)) include(coupling.row);
  if (!std::ranges::is_sorted(own_)) std::ranges::sort(own_);

  // The open panel may take in its parent or a sibling, which adds no fill elsewhere.
  const bool parent = !below_.empty() && below_.front() == j;
  const bool sibling = !below_.empty() && !own_.empty() && below_.front() == own_.front();
  joined_.clear();
  if (parent || sibling) {
    std::set_union(below_.begin() + parent, below_.end(), own_.begin(), own_.end(),
                   std::back_inserter(joined_));
    open_zeros_ += open_width_ * (joined_.size() + 1 - below_.size()) +
                   (parent ? 0 : joined_.size() - own_.size());
  }
  const bool merges = (parent || sibling) && open_width_ < Panel::widest &&
                      open_zeros_ <= 24 + (open_width_ + 1) * joined_.size() / 5;
  if (!merges && open_width_ > 0) close_panel();
  below_.swap(merges || parent ? joined_ : own_);
  ++open_width_;
  ++next_;
}

void LdlPattern::close_panel() {
  const auto panel = static_cast<Number>(panels());
  next_waiting_.push_back(below_.empty() ? none : std::exchange(first_waiting_[below_[0]], panel));
  for (Number j = next_ - open_width_; j < next_; ++j) {
    rows_.push_back(j);
    const auto count = static_cast<double>(below_.size() + next_ - j);
    multiplications_ += count * count / 2;
  }
  rows_.insert(rows_.end(), below_.begin(), below_.end());
  row_starts_.push_back(rows_.size());
  entries_ += open_width_ * (open_width_ + below_.size());
  widths_.push_back(std::exchange(open_width_, 0));
  open_zeros_ = 0;
}

}  // namespace poise
