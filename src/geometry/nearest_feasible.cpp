// Written here, not taken from a library: a certificate needs the projection to rounding, also on
// degenerate rows, and general QP solvers such as ProxQP stop at a tolerance and cost many times
// as much.
#include "geometry/nearest_feasible.hpp"

#include <cmath>

#include "core/vectors.hpp"
#include "geometry/box_kernels.hpp"
#include "geometry/row_basis.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

// The most roundings by which a projection may break a constraint that nearly repeats others.
constexpr double most_leeway = 1e4;

// A dual active-set method, after Goldfarb and Idnani. Some independent constraints are *held* as
// equalities. It lets go of one whose price would change sign, or else takes in the most violated,
// until neither is left. A held bound only takes its coordinate out of the rows.
//
// Constraints are numbered as their prices are: the rows, and then the coordinates. Nothing is kept
// between projections, so each depends on its point alone.
class ActiveSet {
 public:
  ActiveSet(const HalfSpaces& constraints, In point, Out x)
      : set_(constraints), point_(point), x_(x), basis_(n_, std::min(m_, n_)) {}

  std::optional<Vector> solve() {
    guess_prices();
    hold_priced();
    for (Index rounds = 100 + 50 * (m_ + n_); rounds > 0; --rounds) {
      poll();
      const bool bound = solve_held();
      if (advance(1)) continue;
      const Violation worst = most_violated();
      if (worst.side == 0 && bound) return std::move(prices_);
      if (worst.side == 0 || !take_in(worst)) break;
    }
    return std::nullopt;
  }

 private:
  struct Violation {
    Index k = 0;
    double side = 0;
    double excess = 0;
  };

  [[nodiscard]] In normal(Index k) const { return In(set_.normals).subspan(k * n_, n_); }
  [[nodiscard]] double excess(Index k) const { return dot(normal(k), x_) - set_.offsets[k]; }
  [[nodiscard]] Out along() { return {along_.data(), held_.size()}; }
  [[nodiscard]] bool inequality(Index k) const { return k >= set_.equalities; }
  [[nodiscard]] double give(Index k) const { return inequality(k) ? give_ * rounding_ : 0; }

  void poll() const {
    if (set_.normals.size() > 10'000) heed_interrupt();
  }

  // Hildreth's ascent, one price at a time. A sweep costs about as much as an exchange, and a few
  // find most of the constraints that bind.
  void guess_prices() {
    const Out moved = Out(prices_).last(n_);
    const auto clip = [&] { kernels<BoxKernels>().clip(moved, set_.lower, set_.upper, x_); };
    copy(point_, moved);
    clip();
    for (int sweep = 0, calm = 0; sweep < 20 && calm < 3; ++sweep, ++calm) {
      poll();
      for (Index k = 0; k < m_; ++k) {
        double price = prices_[k] + 1.4 * excess(k);
        if (inequality(k)) price = std::max(price, 0.0);
        if (price == prices_[k]) continue;
        if (price == 0 || prices_[k] == 0) calm = 0;
        add_scaled(moved, prices_[k] - price, normal(k), moved);
        clip();
        prices_[k] = price;
      }
    }
    add_scaled(moved, -1, x_, moved);
    if (!all_finite(prices_)) fill(prices_, 0);
  }

  // Holds the priced bounds, and as many priced rows as are clearly independent, dearest first.
  void hold_priced() {
    std::vector<Index> rows;
    for (Index k = 0; k < prices_.size(); ++k) {
      if (prices_[k] == 0) continue;
      if (k < m_) rows.push_back(k);
      if (k >= m_) sides_[k] = std::copysign(1, prices_[k]);
    }
    std::ranges::stable_sort(rows, {},
                             [&](Index k) { return inequality(k) ? -prices_[k] : -infinity; });
    for (const Index k : rows) {
      poll();
      if (split(normal(k)) > 1e-3) {
        hold(k, 1);
      } else {
        prices_[k] = 0;
      }
    }
  }

  // Leaves in `rest_` what the held normals cannot make of `vector`, and returns its length.
  double split(In vector) {
    for (Index j = 0; j < n_; ++j) rest_[j] = vector[j] * (sides_[m_ + j] == 0 ? 1 : 0);
    return basis_.split(rest_, along());
  }

  // Follows the `split` of its normal.
  void hold(Index k, double side) {
    sides_[k] = side;
    if (k < m_) {
      basis_.add_member(rest_, along());
      held_.push_back(k);
    } else {
      basis_.remove_coordinate(k - m_, rest_);
    }
  }

  void release(Index k) {
    sides_[k] = prices_[k] = 0;
    if (k < m_) {
      const auto place = std::ranges::find(held_, k);
      basis_.remove_member(static_cast<Index>(place - held_.begin()));
      held_.erase(place);
    } else {
      for (Index i = 0; i < held_.size(); ++i) along_[i] = normal(held_[i])[k - m_];
      basis_.add_coordinate(k - m_, along());
    }
  }

  // Writes to `change_` the weights of the held normals in `vector`, which has `along` in the
  // basis.
  void express(In vector) {
    const Out weights(work_.data(), held_.size());
    copy(along(), weights);
    basis_.to_weights(weights);
    fill(Out(change_).first(m_), 0);
    for (Index i = 0; i < held_.size(); ++i) change_[held_[i]] = weights[i];
    const Out of_bounds = Out(change_).last(n_);
    kernels<ProductKernels>().add_rows(normals_, 0, change_.data(), of_bounds.data(), nullptr);
    for (Index j = 0; j < n_; ++j) {
      of_bounds[j] = (vector[j] - of_bounds[j]) * std::abs(sides_[m_ + j]);
    }
  }

  // Finds the x at which the held constraints bind, and the change of prices that leads there.
  // False if they are too near to dependent for that.
  bool solve_held() {
    for (Index j = 0; j < n_; ++j) {
      const double side = sides_[m_ + j];
      x_[j] = side == 0 ? point_[j] : (side > 0 ? set_.upper : set_.lower)[j];
    }
    const Out misfits(work_.data(), held_.size());
    fill(along(), 0);
    // The later passes take out the rounding of the first, which is that of a far point.
    double misfit = 0;
    for (int pass = 0;; ++pass) {
      rounding_ = 8 * epsilon * (norm(x_) + epsilon * size_);
      for (Index i = 0; i < held_.size(); ++i) {
        misfits[i] = excess(held_[i]) - give(held_[i]);
      }
      const Survey seen = survey(misfits);
      misfit = std::max(seen.most, -seen.least);
      if (pass == 20 || misfit <= rounding_ / 8) break;
      basis_.from_products(misfits);
      basis_.subtract(misfits, x_);
      add_scaled(along(), 1, misfits, along());
    }
    add_scaled(point_, -1, x_, rest_);
    express(rest_);
    // A price that rounding has put on the wrong side of 0 is no reason to let go.
    const double noise = epsilon * size_ + rounding_ / 8;
    for (Index k = 0; k < change_.size(); ++k) {
      const double wrong = inequality(k) ? -sides_[k] * change_[k] : 0;
      change_[k] = (wrong > 0 && wrong < noise ? 0 : change_[k]) - prices_[k];
    }
    return misfit <= most_leeway * rounding_;
  }

  // Moves the prices by up to `length` times `change_`. If one reaches 0 on the way at a rate above
  // `slowest`, it stops there, lets go of that constraint and returns how far it came.
  std::optional<double> advance(double length, double slowest = 0) {
    std::optional<Index> freed;
    for (Index k = set_.equalities; k < prices_.size(); ++k) {
      const double rate = -sides_[k] * change_[k];
      const double room = std::abs(prices_[k]);
      if (room < length * rate && rate > slowest) {
        length = room / rate;
        freed = k;
      }
    }
    if (length == infinity) return std::nullopt;
    add_scaled(prices_, length, change_, prices_);
    for (Index k = set_.equalities; k < prices_.size(); ++k) {
      if (sides_[k] * prices_[k] < 0) prices_[k] = 0;
    }
    if (!freed) return std::nullopt;
    release(*freed);
    return length;
  }

  Violation most_violated() {
    Violation worst;
    const auto offer = [&](Index k, double side, double excess) {
      if (excess > worst.excess && excess > leeway_[k] * rounding_ && sides_[k] == 0) {
        worst = {k, side, excess};
      }
    };
    kernels<ProductKernels>().dot_rows(normals_, 0, x_.data(), change_.data(), nullptr);
    for (Index k = 0; k < m_; ++k) {
      offer(k, 1, change_[k] - set_.offsets[k] - give(k));
      if (!inequality(k)) offer(k, -1, set_.offsets[k] - change_[k]);
    }
    for (Index j = 0; j < n_; ++j) {
      offer(m_ + j, 1, x_[j] - set_.upper[j]);
      offer(m_ + j, -1, set_.lower[j] - x_[j]);
    }
    return worst;
  }

  // False if the constraint contradicts those held.
  bool take_in(Violation violation) {
    const auto [k, side, excess] = violation;
    Vector axis(k < m_ ? 0 : n_);
    if (k >= m_) axis[k - m_] = 1;
    const In vector = k < m_ ? normal(k) : axis;
    while (true) {
      const double length = split(vector);
      express(vector);
      // The held constraints pass on their rounding in proportion to their weights. Each time that
      // it could explain a violation, that constraint gets more leeway, and in the end all rows
      // give way a little. So none comes and goes for ever, and no set is empty by rounding alone.
      const double gain = 1 + norm(change_);
      const bool doubtful = excess <= 16 * gain * rounding_;
      if (doubtful) leeway_[k] *= 1.5;
      give_ = std::max(give_, (leeway_[k] - 2) / 4);
      if (leeway_[k] > most_leeway) return false;
      if (length > 1e-14 * gain) break;

      // Its normal depends on theirs, so price can pass from them to it without moving x.
      scale(-side, change_, change_);
      const double slowest = (doubtful ? 1e-6 : 1e-15) * gain;
      if (const auto passed = advance(infinity, slowest)) {
        prices_[k] += side * *passed;
      } else if (!doubtful || inequality(k) || !release_heavier_equality()) {
        return doubtful;
      }
    }
    hold(k, side);
    return true;
  }

  // Of equalities that repeat each other, the one that weighs most in `change_` is best left out:
  // the others pass it the least rounding.
  bool release_heavier_equality() {
    const In weights = In(change_).first(set_.equalities);
    const auto heaviest =
        std::ranges::max_element(weights, {}, [](double w) { return std::abs(w); });
    if (std::abs(*heaviest) < 1.5) return false;
    release(static_cast<Index>(heaviest - weights.begin()));
    return true;
  }

  const HalfSpaces& set_;
  In point_;
  Out x_;
  Index m_ = set_.offsets.size();
  Index n_ = point_.size();
  Block<const double> normals_{set_.normals.data(), m_, n_, n_};
  double size_ = norm(point_);
  double rounding_ = 0;

  // The held rows, in the order of the basis.
  std::vector<Index> held_;
  RowBasis basis_;
  // For each constraint. A side is the sign of a held one's price, and 0 for any other.
  Vector prices_ = Vector(m_ + n_);
  Vector sides_ = prices_;
  Vector change_ = prices_;
  // In units of `rounding_`: by how much each may be broken, and how far the rows have given way.
  Vector leeway_ = Vector(m_ + n_, 1);
  double give_ = 0;

  Vector rest_ = Vector(n_);
  Vector along_ = rest_;
  Vector work_ = rest_;
};

// The same set with no equalities: each stays as an inequality, and its opposite comes last.
HalfSpaces two_sided(const HalfSpaces& constraints) {
  HalfSpaces both = constraints;
  both.equalities = 0;
  for (Index k = 0; k < constraints.equalities; ++k)
    both.offsets.push_back(-constraints.offsets[k]);
  for (const double entry :
       In(constraints.normals).first(constraints.equalities * both.lower.size())) {
    both.normals.push_back(-entry);
  }
  return both;
}

}  // namespace

std::optional<Vector> nearest_feasible(const HalfSpaces& constraints, In point, Out nearest) {
  std::optional<Vector> prices = ActiveSet(constraints, point, nearest).solve();
  if (prices || constraints.equalities == 0) return prices;
  // Ill-conditioned equalities magnify their rounding until it seems to break a bound. As
  // inequalities they can give way instead.
  prices = ActiveSet(two_sided(constraints), point, nearest).solve();
  if (!prices) return prices;
  const auto opposite = prices->begin() + std::ssize(constraints.offsets);
  const auto end = opposite + static_cast<std::ptrdiff_t>(constraints.equalities);
  std::transform(opposite, end, prices->begin(), prices->begin(),
                 [](double back, double forth) { return forth - back; });
  prices->erase(opposite, end);
  return prices;
}

}  // namespace poise
