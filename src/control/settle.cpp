#include "poise/control/settle.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "control/row_kernels.hpp"
#include "control/slope_estimate.hpp"
#include "control/ties.hpp"
#include "core/check.hpp"
#include "core/cholesky_factor.hpp"
#include "core/vectors.hpp"
#include "learners/start.hpp"

namespace poise {
namespace {

// Chosen on seeded families of retraining, imitation and value iteration, whose refits depend
// little on them.
constexpr Index most_memory = 30;
constexpr Index patience = 20;  // the points that a burst may go without gaining a tenth
constexpr Index first_stretch = 4;
constexpr double blow_up = 100;       // a rise of the residual that shows a step to be too long
constexpr double longest_leap = 1e6;  // in residuals
constexpr double batch_growth = 1.3;

// T is not affine, so a point far from the best tells little about it. This is the variance that
// its residual is given, relative to its square. `nearness` is the least residual over its own.
// Points that are all but as good are trusted fully, which allows the leaps that a slope near 1
// needs.
double distrust(double nearness) {
  double staleness = nearness < 1 ? 1 - nearness : 0;
  staleness *= staleness * staleness;
  for (int k = 0; k < 3; ++k) staleness *= staleness;
  return 1e-12 + 1e-3 * staleness;
}

// A vector of each of four readings. Past the end, the last reading stands in.
template <class Reading>
std::array<const double*, 4> four_of(const std::vector<Reading>& readings, Index first,
                                     Vector Reading::* vector) {
  std::array<const double*, 4> four{};
  for (Index k = 0; k < 4; ++k) {
    four[k] = (readings[std::min(first + k, readings.size() - 1)].*vector).data();
  }
  return four;
}

Index memory_for(Index n) { return std::clamp<Index>((1U << 23U) / n, 4, most_memory); }

}  // namespace

Settle::Settle(SetPtr over, In x0, bool exact)
    : set_(checked_set(std::move(over))),
      exact_(exact),
      x_(first_decision(*set_, x0)),
      wanted_(exact ? 1 : 2),
      mean_(x_.size()),
      scratch_(x_.size()) {}

double Settle::tell(In /*gradient*/) {
  refuse("this learner needs refits, not gradients; with gradients, use MirrorDescent");
}

double Settle::tell_loss(Loss& loss) {
  Vector refit = x_;
  if (!loss.best_response(refit)) refuse("this learner needs a loss that knows its best response");
  tell_refit(refit);
  return 1;
}

double Settle::noise() const { return freedom_ > 0 ? std::sqrt(squares_ / freedom_) : 0; }

double Settle::variance_of(const Reading& reading) const {
  return freedom_ > 0 ? squares_ / freedom_ / reading.refits : 0;
}

double Settle::error_of(const Reading& reading) const {
  return reading.size + 2 * std::sqrt(variance_of(reading));
}

void Settle::tell_noise(double squares, double freedom) {
  // Ties at other points say little about noise that has only now been met.
  if (squares_ == 0 && squares > 0) freedom_ = std::min(freedom_, static_cast<double>(drawn_));
  squares_ += squares;
  freedom_ += freedom;
}

bool Settle::overshot(double size) const {
  if (!(size < 1e150)) return true;
  const Reading& safe = steps_left_ > 0 ? walker_ : best_;
  const double usual = error_of(safe) + noise();
  if (!(drawn_ == 0 && size > blow_up * usual && usual > 0)) return false;
  // A jump with next to no step is noise, which backing away would hide.
  return exact_ || longest_leap * std::sqrt(squared_distance(x_, safe.x)) > size;
}

Index Settle::ties_needed() const {
  if (exact_ || squares_ > 0) return 1;
  const double size = norm(mean_);
  if (history_.empty() && best_.x.empty()) return size <= 1e-12 * norm(x_) ? most_ties : 1;
  double largest = 0;
  Index shared = 0;
  for (const Reading& other : history_) {
    largest = std::max(largest, other.size);
    shared = std::max(shared, shared_values(x_, mean_, other.x, other.r));
  }
  const auto passes = [&](double share) {
    return size <= share * largest && best_.size > share * largest;
  };
  if (passes(1e-6) && shared > 0) return most_ties;
  // Noise allows a lucky hit, but not a gradual approach.
  if (passes(1e-6) && passes(1e-3)) return 6;
  if (passes(0.1) && shared > 0) return 6;
  return shared == x_.size() ? 2 : 1;
}

void Settle::tell_refit(In refit) {
  if (refit.size() != x_.size()) {
    refuse("the refit has ", refit.size(), " parameters; it must have ", x_.size());
  }
  ++rounds_;
  add_scaled(refit, -1, x_, scratch_);
  if (overshot(norm(scratch_))) {
    retreat();
    return;
  }
  if (++drawn_ == 1) {
    copy(scratch_, mean_);
    if (!exact_ && squares_ == 0 && x_ == best_.x) {
      tell_noise(squared_distance(mean_, best_.r) / 2, 1);
    }
  } else {
    // Welford's recurrence, pooled over the points.
    const double share = 1 / static_cast<double>(drawn_);
    add_scaled(scratch_, -1, mean_, scratch_);
    add_scaled(mean_, share, scratch_, mean_);
    tell_noise((1 - share) * dot(scratch_, scratch_), 1);
  }
  if (static_cast<double>(drawn_ + 1) <= wanted_ || drawn_ < ties_needed()) return;
  conclude({x_, mean_, static_cast<double>(std::exchange(drawn_, 0)), norm(mean_)});
}

void Settle::conclude(Reading reading) {
  // It takes more to leave the noise than to enter it, or chance would switch to and fro.
  in_noise_ = reading.size * reading.size < (in_noise_ ? 30 : 6) * variance_of(reading);
  if (in_noise_) {
    wanted_ = std::max(2.0, wanted_ * batch_growth);
  } else if (wanted_ <= 2) {
    wanted_ = 100 * noise() > reading.size ? 2 : 1;
  }
  // The noise may differ from place to place, so its old measurements fade.
  squares_ *= 0.75;
  freedom_ *= 0.75;

  if (!history_.empty()) adapt_mixing(history_.back(), reading);
  if (error_of(reading) < error_of(best_) || in_noise()) best_ = reading;
  const bool walking = steps_left_ > 0;
  if (walking) judge_step(reading);
  const double error = error_of(reading);
  remember(std::move(reading));
  if (!walking) judge_burst(error);
  if (steps_left_ == 0) {
    extrapolate();
  } else {
    add_scaled(walker_.x, damping_, walker_.r, scratch_);
    move_to(scratch_);
  }
}

// The mixing follows, with a lag, the inverse of the residual's slope along the way just taken.
void Settle::adapt_mixing(const Reading& from, const Reading& to) {
  const double change = squared_distance(from.r, to.r);
  if (!(change > 4 * (variance_of(from) + variance_of(to)))) return;
  const double reach = std::sqrt(squared_distance(from.x, to.x) / change);
  if (reach > 0) mixing_ = std::min(1.0, mixing_ * std::sqrt(std::sqrt(reach / mixing_)));
}

void Settle::remember(Reading reading) {
  if (history_.size() >= memory_for(x_.size())) forget(1);
  history_.push_back(std::move(reading));
  const Index start = gram_.size();
  gram_.resize(start + padded(history_.size()));
  for (Index first = 0; first < history_.size(); first += 4) {
    kernels<RowKernels>().four_dots(four_of(history_, first, &Reading::r).data(), history_.back().r,
                                    &gram_[start + first]);
  }
  gram_.resize(start + history_.size());
}

void Settle::forget(Index count) {
  Index kept = 0;
  for (Index i = count; i < history_.size(); ++i) {
    for (Index j = count; j <= i; ++j) gram_[kept++] = gram_[i * (i + 1) / 2 + j];
  }
  gram_.resize(kept);
  history_.erase(history_.begin(), history_.begin() + static_cast<std::ptrdiff_t>(count));
}

void Settle::judge_burst(double error) {
  if (error < 0.9 * milestone_ || in_noise()) {
    milestone_ = error;
    idle_ = 0;
    return;
  }
  if (++idle_ <= patience + stretch_) return;
  if (residual() < 0.5 * walked_to_) {
    walker_ = best_;
    stretch_ = first_stretch;
  } else {
    stretch_ *= 2;
  }
  steps_left_ = stretch_;
  forget(history_.size());
  // Noise that has gone unnoticed is one reason for a burst to fail.
  if (!exact_) wanted_ = std::max(wanted_, 2.0);
}

void Settle::judge_step(const Reading& reading) {
  // A step that turns the residual by more than its length, without shrinking it, was too long.
  const double before = dot(walker_.r, walker_.r);
  const double after = dot(reading.r, reading.r);
  const double along = dot(walker_.r, reading.r);
  if (!in_noise() && after > 0.9 * before && along < 0.7 * std::sqrt(before * after)) damping_ /= 2;
  walker_ = reading;
  if (--steps_left_ > 0) return;
  walked_to_ = residual();
  milestone_ = error_of(reading);
  idle_ = 0;
}

void Settle::extrapolate() {
  const Index count = history_.size();
  const Reading& last = history_.back();
  double least = infinity;
  for (const Reading& reading : history_) least = std::min(least, error_of(reading));
  CholeskyFactor gram;
  gram.reset(count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j <= i; ++j) gram(j, i) = gram_[i * (i + 1) / 2 + j];
    gram(i, i) += distrust(least / error_of(history_[i])) * gram(i, i) + variance_of(history_[i]);
  }
  gram.factor({}, 0);
  Vector weights(count, 1);
  gram.solve(weights);
  scale(1 / sum(weights), weights, weights);

  // Offsets from the last point keep large weights from magnifying the rounding of x.
  fill(scratch_, 0);
  weights.resize(padded(count));
  for (Index first = 0; first < count; first += 4) {
    kernels<RowKernels>().add_offsets(&weights[first], four_of(history_, first, &Reading::x).data(),
                                      last.x, mixing_, four_of(history_, first, &Reading::r).data(),
                                      scratch_);
  }
  const double longest = std::max(longest_leap * error_of(last), norm(last.x));
  if (!(norm(scratch_) <= longest) || error_of(last) == 0) scale(mixing_, last.r, scratch_);
  add_scaled(last.x, 1, scratch_, scratch_);
  move_to(scratch_);
}

void Settle::retreat() {
  drawn_ = 0;
  if (best_.x.empty()) return;
  (steps_left_ > 0 ? damping_ : mixing_) /= 2;
  const In safe = steps_left_ > 0 ? walker_.x : best_.x;
  add_scaled(x_, -1, safe, scratch_);
  add_scaled(safe, 0.25, scratch_, scratch_);
  move_to(scratch_);
}

void Settle::move_to(In point) { set_->project(point, x_); }

std::optional<Stability> Settle::stability(const Probe& probe, Index probes) const {
  if (best_.x.empty()) return std::nullopt;
  SlopeEstimate slope({best_.x, best_.r, variance_of(best_)}, noise());
  for (const Reading& reading : history_) slope.offer({reading.x, reading.r, variance_of(reading)});
  return slope.stability(*set_, probe, probes);
}

// A `State` has the same fields whatever was learnt. So the readings
// are stored as one array.
void Settle::visit(Fields& fields) {
  const Index n = x_.size();
  Vector table;
  const auto pack = [&](const Reading& reading) {
    if (reading.x.empty()) return;
    table.insert(table.end(), reading.x.begin(), reading.x.end());
    table.insert(table.end(), reading.r.begin(), reading.r.end());
    table.insert(table.end(), {reading.refits, reading.size});
  };
  pack(best_);
  pack(walker_.x.empty() ? best_ : walker_);
  for (const Reading& reading : history_) pack(reading);
  fields.growing("readings", table);
  const Index count = table.size() / (2 * n + 2);
  fields.require(table.size() == count * (2 * n + 2) && count != 1);
  best_ = walker_ = {};
  forget(history_.size());
  for (Index k = 0; k < count; ++k) {
    const double* const at = &table[k * (2 * n + 2)];
    Reading reading{{at, at + n}, {at + n, at + 2 * n}, at[2 * n], at[2 * n + 1]};
    if (k < 2) {
      (k == 0 ? best_ : walker_) = std::move(reading);
    } else {
      remember(std::move(reading));
    }
  }

  fields("x", x_);
  fields("rounds", rounds_);
  fields("wanted", wanted_);
  fields("drawn", drawn_);
  fields("mean", mean_);
  fields("squares", squares_);
  fields("freedom", freedom_);
  fields("in_noise", in_noise_);
  fields("mixing", mixing_);
  fields("milestone", milestone_);
  fields("idle", idle_);
  fields("damping", damping_);
  fields("walked_to", walked_to_);
  fields("stretch", stretch_);
  fields("steps_left", steps_left_);
  fields.require(steps_left_ == 0 || count > 0);
}

}  // namespace poise
