#include "games/finish.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/random.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// The first `count` of `strategies` by `key`, in increasing order of position.
template <class Key>
std::vector<Index> lowest(std::vector<Index> strategies, Index count, const Key& key) {
  if (count < strategies.size()) {
    std::nth_element(strategies.begin(), strategies.begin() + static_cast<std::ptrdiff_t>(count),
                     strategies.end(),
                     [&](Index a, Index b) { return std::pair(key(a), a) < std::pair(key(b), b); });
    strategies.resize(count);
    std::sort(strategies.begin(), strategies.end());
  }
  return strategies;
}

std::vector<Index> strategies_in(Range part) {
  std::vector<Index> strategies(part.size);
  std::iota(strategies.begin(), strategies.end(), part.start);
  return strategies;
}

double likeliest_payoff(const MatrixGame& game, In z) {
  return game.matrix()(argmax(game.part(row_player).of(z)), argmax(game.part(column_player).of(z)));
}

}  // namespace

Shape Finish::first_shape(const MatrixGame& game, Shape supports) {
  const Index basis = std::min(supports.rows, supports.columns);
  const Index spare = basis / 10 + 24;
  return {std::min(supports.rows + spare, game.matrix().rows()),
          std::min(supports.columns + spare, game.matrix().columns())};
}

double Finish::pivot_effort(Shape shape) {
  return static_cast<double>(shape.rows * shape.columns + 150 * (shape.rows + shape.columns) +
                             3000);
}

Finish::Finish(const MatrixGame& game, In start, Index most_cells)
    : game_(game),
      searches_(kernels<PivotKernels>()),
      most_cells_(most_cells),
      point_(price(game, checked_point(*game.set(), start, "the finish's start"))),
      subgame_(game, first_members(), scaling()) {
  plan_crash();
}

Finish::Finish(const MatrixGame& game, Index most_cells)
    : game_(game),
      searches_(kernels<PivotKernels>()),
      most_cells_(most_cells),
      point_(price(game, game.set()->center())),
      subgame_(game) {}

Finish::Priced Finish::price(const MatrixGame& game, Vector z) {
  // Measured from any payoff far from those in play, the slacks would lose their digits.
  const double origin = likeliest_payoff(game, z);
  Vector slacks(z.size());
  Vector magnitudes(z.size());
  game.expect(z, origin, slacks, magnitudes);
  const Out rows = game.part(row_player).of(Out(slacks));
  const Out columns = game.part(column_player).of(Out(slacks));
  const double expected = dot(game.part(row_player).of(In(z)), rows);
  for (double& slack : rows) slack = expected - slack;
  for (double& slack : columns) slack -= expected;
  const double gap = std::max(0.0, -survey(rows).least - survey(columns).least);
  return {std::move(z), std::move(slacks), origin + expected, gap, std::move(magnitudes)};
}

PerPlayer<std::vector<Index>> Finish::first_members() const {
  const In z = point_.probabilities;
  const Shape shape = first_shape(game_, {survey(game_.part(row_player).of(z)).nonzeros,
                                          survey(game_.part(column_player).of(z)).nonzeros});
  const auto distance = [&](Index k) { return z[k] > 0 ? -infinity : point_.slacks[k]; };
  return {lowest(strategies_in(game_.part(row_player)), shape.rows, distance),
          lowest(strategies_in(game_.part(column_player)), shape.columns, distance)};
}

// Each slack is measured against the payoffs that it is the sum of, which is what rounding is in
// proportion to. So one tolerance suits penalised and ordinary strategies alike.
Subgame::Scaling Finish::scaling() const {
  const double in_play = dot(point_.probabilities, point_.magnitudes) / 2;
  const double unit = std::max({in_play, 1e-3 * point_.gap, 1e-290});
  Vector factors = point_.magnitudes;
  for (double& factor : factors) factor = 1 / std::max(factor / unit, 0.1);
  return {std::move(factors), point_.value, unit};
}

Index Finish::step(double target) {
  if (stage_ == Stage::price) {
    review_vertex();
    return 1;
  }
  for (Index k = 0; k < Tableau::batch; ++k) {
    if (stage_ == Stage::crash) crash_once();
    if (stage_ == Stage::slide) slide_once(target);
  }
  return 0;
}

void Finish::pivot(Index i, Index j) {
  subgame_.pivot(i, j, pivot_lines_[0], pivot_lines_[1]);
  effort_ += pivot_effort(shape());
}

void Finish::plan_crash() {
  const auto [rows, columns] = shape();
  pivot_lines_ = {Vector(columns), Vector(rows)};
  const auto played = [&](Index side, Index line) {
    return point_.probabilities[subgame_.strategy(side, line)];
  };
  for (Index i = 0; i + 1 < rows; ++i) {
    if (played(0, i) > 0) crash_rows_.push_back(i);
  }
  std::stable_sort(crash_rows_.begin(), crash_rows_.end(),
                   [&](Index a, Index b) { return played(0, a) < played(0, b); });
  crash_preferences_.resize(columns);
  Index favourite = 0;
  for (Index j = 0; j + 1 < columns; ++j) {
    crash_preferences_[j] = std::sqrt(played(1, j) / subgame_.factor(subgame_.strategy(1, j)));
    if (played(1, j) > played(1, favourite)) favourite = j;
  }
  // The borders go first, against each player's most played strategy.
  for (const auto& [i, j] : {std::pair(crash_rows_.back(), columns - 1), {rows - 1, favourite}}) {
    subgame_.read(0, i, pivot_lines_[0]);
    subgame_.read(1, j, pivot_lines_[1]);
    pivot(i, j);
  }
  crash_rows_.pop_back();
  crash_preferences_[favourite] = 0;
}

void Finish::crash_once() {
  if (crash_rows_.empty()) {
    begin_slide();
    return;
  }
  const Index i = crash_rows_.back();
  crash_rows_.pop_back();
  // A row with no entry this large nearly repeats earlier ones, and is left to the slide.
  constexpr double smallest = 1e-3;
  subgame_.read(0, i, pivot_lines_[0]);
  const Choice choice = searches_.best_weighted(pivot_lines_[0], crash_preferences_, smallest);
  if (choice.score == infinity) return;
  subgame_.read(1, choice.index, pivot_lines_[1]);
  pivot(i, choice.index);
  crash_preferences_[choice.index] = 0;
}

// The most by which a member beats the expected payoff, in the tableau's scale.
double Finish::infeasibility() const {
  double worst = 0;
  for (Index k = 0; k < point_.slacks.size(); ++k) {
    if (subgame_.contains(k)) worst = std::max(worst, -point_.slacks[k] * subgame_.factor(k));
  }
  return worst / subgame_.unit();
}

void Finish::begin_slide() {
  // At mu = 1 each line has its value at the priced point, and a little at random to break ties.
  const double jitter = 0.01 * std::clamp(infeasibility(), 1e-14, 1.0);
  for (const Index side : {0, 1}) {
    values_[side] = subgame_.vertex_values(side, point_.probabilities, point_.slacks);
    drifts_[side] = subgame_.on_lines(side, point_.probabilities, point_.slacks);
    pivot_lines_[1 - side].resize(subgame_.size(side));
    for (Index line = 0; line < subgame_.size(side); ++line) {
      double& drift = drifts_[side][line];
      const double start = std::max(drift, 0.0) + jitter * (1 + uniform(2 * slides_ + side, line));
      drift = drift == infinity ? 0 : start - values_[side][line];
    }
  }
  left_home_ = subgame_.at_home(point_.probabilities);
  ++slides_;
  mu_ = 1;
  slide_pivots_ = stuck_pivots_ = spare_pivots_ = 0;
  stage_ = Stage::slide;
}

void Finish::slide_once(double target) {
  // The line that turns negative first as mu falls has the least drift / -value.
  const auto first_to_fall = [&](Index side) {
    constexpr double rounding = 1e-15;
    return searches_.least_ratio(drifts_[side], 0, drifts_[side], -1, values_[side], rounding);
  };
  const PerPlayer<Choice> falling{first_to_fall(0), first_to_fall(1)};
  const Index side = falling[0].score <= falling[1].score ? 0 : 1;
  const Index other = 1 - side;
  const double reached = 1 / falling[side].score;
  stuck_pivots_ = reached < mu_ ? 0 : stuck_pivots_ + 1;
  mu_ = std::min(mu_, reached);
  // The gap falls in proportion to mu. Once it is low enough, a vertex is worth a few more pivots.
  if (point_.gap > target && 4 * mu_ * point_.gap < target) ++spare_pivots_;
  // Each pivot should lower mu. A slide that stops doing so, or takes this long, is going round in
  // its own rounding errors.
  const Index lines_in_all = shape().rows + shape().columns;
  if (mu_ == 0 || ++slide_pivots_ > 8 * lines_in_all || stuck_pivots_ > 100 ||
      spare_pivots_ > lines_in_all / 8) {
    stage_ = Stage::price;
    return;
  }

  PerPlayer<Index> lines{};
  lines[side] = falling[side].index;
  subgame_.read(side, lines[side], pivot_lines_[side]);
  const auto ratio_test = [&](double smallest_pivot) {
    return searches_.least_ratio(values_[other], mu_, drifts_[other], side == 0 ? -1 : 1,
                                 pivot_lines_[side], smallest_pivot);
  };
  // A tiny entry is usually a zero with rounding on it, but beside a huge penalty it can be real.
  Choice partner = ratio_test(1e-10);
  if (partner.score == infinity) partner = ratio_test(1e-20);
  if (partner.score == infinity) {
    // Both programs are feasible, so only rounding made this value negative.
    values_[side][lines[side]] = 0;
    return;
  }
  lines[other] = partner.index;
  subgame_.read(other, lines[other], pivot_lines_[other]);
  const auto [i, j] = lines;
  const double inverse = 1 / pivot_lines_[0][j];
  pivot(i, j);
  for (PerPlayer<Vector>* numbers : {&values_, &drifts_}) {
    auto& [on_rows, on_columns] = *numbers;
    add_scaled(on_rows, -std::exchange(on_rows[i], 0), pivot_lines_[1], on_rows);
    add_scaled(on_columns, -inverse * std::exchange(on_columns[j], 0), pivot_lines_[0], on_columns);
  }
}

// At a degenerate vertex, probabilities that should be 0 come out as dust. But a tiny one can also
// be what it takes to deter the opponent with a huge payoff, so the prices decide.
Finish::Priced Finish::price_without_dust(Vector z) const {
  constexpr double dust = 1e-13;
  Vector swept = z;
  std::replace_if(swept.begin(), swept.end(), [](double p) { return p < dust; }, 0);
  if (swept == z) return price(game_, std::move(z));
  for (const Range part : {game_.part(row_player), game_.part(column_player)}) {
    scale(1 / sum(part.of(In(swept))), part.of(In(swept)), part.of(Out(swept)));
  }
  Priced clean = price(game_, std::move(swept));
  if (clean.gap <= dust * dot(clean.probabilities, clean.magnitudes)) return clean;
  Priced dusty = price(game_, std::move(z));
  return clean.gap <= dusty.gap ? std::move(clean) : std::move(dusty);
}

Vector Finish::mixes_at(double mu) const {
  PerPlayer<Vector> values = values_;
  for (const Index side : {0, 1}) add_scaled(values[side], mu, drifts_[side], values[side]);
  Vector at_home(left_home_.size());
  scale(mu, left_home_, at_home);
  return subgame_.mixes(values, std::move(at_home));
}

void Finish::review_vertex() {
  Vector z = mixes_at(0);
  stage_ = Stage::done;
  if (!all_finite(z)) return;
  const double before = infeasibility();
  point_ = price_without_dust(std::move(z));
  // With smooth payoffs, the last vertices are far apart while the slide barely moves.
  if (z = mixes_at(mu_); mu_ > 0 && all_finite(z)) {
    if (Priced partway = price(game_, std::move(z)); partway.gap < point_.gap) {
      point_ = std::move(partway);
    }
  }
  effort_ += 8 * pivot_effort(shape());
  if (point_.gap < best_gap_) {
    best_ = point_.probabilities;
    best_gap_ = point_.gap;
  }
  const bool improved = slide_pivots_ > 0 && infeasibility() < before / 2;
  idle_rounds_ = add_better_replies() || improved ? 0 : idle_rounds_ + 1;
  if (idle_rounds_ < 3 && best_gap_ > 0) begin_slide();
}

bool Finish::add_better_replies() {
  bool grew = false;
  for (const Index player : {row_player, column_player}) {
    // Outsiders matter only if one beats every member. Then the nearest come in too, since the next
    // pivots are likely to make them better replies.
    std::vector<Index> outsiders = strategies_in(game_.part(player));
    double best_inside = 0;
    std::erase_if(outsiders, [&](Index k) {
      if (subgame_.contains(k)) best_inside = std::min(best_inside, point_.slacks[k]);
      return subgame_.contains(k);
    });
    const auto slack = [&](Index k) { return point_.slacks[k]; };
    const auto better = static_cast<Index>(std::count_if(
        outsiders.begin(), outsiders.end(), [&](Index k) { return slack(k) < 2 * best_inside; }));
    const Index size = subgame_.size(player);
    const Index count = std::min({2 * better + 8, size / 4 + 8, outsiders.size()});
    if (better == 0 || (size + count) * subgame_.size(opponent_of(player)) > most_cells_) continue;
    subgame_.add(player, lowest(std::move(outsiders), count, slack));
    effort_ += static_cast<double>(count) * pivot_effort(shape());
    grew = true;
  }
  return grew;
}

void Finish::visit(Fields& fields) {
  fields("probabilities", point_.probabilities);
  fields("slacks", point_.slacks);
  fields("magnitudes", point_.magnitudes);
  fields("value", point_.value);
  fields("gap", point_.gap);
  fields.part("subgame", subgame_);
  fields.choice("stage", stage_, Stage::done);
  fields.indices("crash_rows", crash_rows_, subgame_.size(0));
  if (stage_ == Stage::crash) {
    crash_preferences_.resize(subgame_.size(1));
    fields("crash_preferences", crash_preferences_);
  }
  for (const Index side : {0, 1}) {
    Fields own = fields.within(std::to_string(side));
    for (Vector* line : {&values_[side], &drifts_[side], &pivot_lines_[1 - side]}) {
      line->resize(subgame_.size(side));
    }
    own("values", values_[side]);
    own("drifts", drifts_[side]);
  }
  left_home_.resize(point_.slacks.size());
  fields("left_home", left_home_);
  fields("mu", mu_);
  fields("slides", slides_);
  fields("slide_pivots", slide_pivots_);
  fields("stuck_pivots", stuck_pivots_);
  fields("spare_pivots", spare_pivots_);
  fields("idle_rounds", idle_rounds_);
  fields.growing("best", best_);
  fields("best_gap", best_gap_);
  fields.require(best_.size() == (best_gap_ == infinity ? 0 : point_.slacks.size()));
  fields("effort", effort_);
}

}  // namespace poise
