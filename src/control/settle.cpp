#include "poise/control/settle.hpp"

#include <cmath>

#include "control/cholesky_factor.hpp"
#include "control/slope_estimate.hpp"
#include "core/check.hpp"
#include "core/vectors.hpp"
#include "learners/start.hpp"

namespace poise {
namespace {
double knob(const char* n, double d) { const char* v = getenv(n); return v ? atof(v) : d; }

// Chosen on seeded families of retraining, imitation and value iteration, whose refits depend
// little on them.
const Index most_memory = knob("MEM", 30);
const Index patience = knob("PAT", 10);  // the points that a burst may go without gaining a tenth
const Index first_stretch = knob("STR", 4);
const double distrust = knob("DIS", 1e-12);  // the variance, relative to |r|^2, of an exact residual
const double blow_up = knob("BLO", 30);  // a rise of the error that ends a burst
const double lag = knob("LAG", 0.5);
constexpr double longest_leap = 1e6;  // in residuals
constexpr double batch_growth = 1.3;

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

void Settle::tell_refit(In refit) {
  if (refit.size() != x_.size()) {
    refuse("the refit has ", refit.size(), " parameters; it must have ", x_.size());
  }
  ++rounds_;
  add_scaled(refit, -1, x_, scratch_);
  if (!(dot(scratch_, scratch_) < 1e300)) {
    retreat();
    return;
  }
  if (++drawn_ == 1) {
    copy(scratch_, mean_);
  } else {
    // Welford's recurrence, pooled over the points.
    const double share = 1 / static_cast<double>(drawn_);
    add_scaled(scratch_, -1, mean_, scratch_);
    add_scaled(mean_, share, scratch_, mean_);
    squares_ += (1 - share) * dot(scratch_, scratch_);
    ++freedom_;
  }
  if (static_cast<double>(drawn_ + 1) <= wanted_) return;
  const double variance = noise() * noise() / static_cast<double>(drawn_);
  drawn_ = 0;
  conclude({x_, mean_, variance, norm(mean_) + 2 * std::sqrt(variance)});
}

void Settle::conclude(Reading reading) {
  const double size = norm(reading.r);
  hidden_ = size * size < 6 * reading.variance ? hidden_ + 1 : 0;
  if (in_noise()) {
    wanted_ = std::max(2.0, wanted_ * batch_growth);
  } else if (wanted_ <= 2) {
    wanted_ = 100 * noise() > size ? 2 : 1;
  }
  // The noise may differ from place to place, so its old measurements fade.
  squares_ *= 0.75;
  freedom_ *= 0.75;

  if (!history_.empty()) adapt_mixing(history_.back(), reading);
  if (reading.error < best_.error || in_noise()) best_ = reading;
  const bool walking = steps_left_ > 0;
  if (walking) judge_step(reading);
  const double error = reading.error;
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
  if (!(change > 4 * (from.variance + to.variance))) return;
  const double reach = std::sqrt(squared_distance(from.x, to.x) / change);
  if (reach > 0) mixing_ = std::min(1.0, mixing_ * std::pow(reach / mixing_, lag));
}

void Settle::remember(Reading reading) {
  if (history_.size() >= memory_for(x_.size())) forget(1);
  history_.push_back(std::move(reading));
  for (const Reading& other : history_) gram_.push_back(dot(other.r, history_.back().r));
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
  if (++idle_ <= patience && error <= blow_up * best_.error) return;
  if (best_.error < 0.5 * walked_to_) {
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
  walked_to_ = best_.error;
  milestone_ = reading.error;
  idle_ = 0;
}

void Settle::extrapolate() {
  const Index count = history_.size();
  const Reading& last = history_.back();
  CholeskyFactor gram;
  gram.reset(count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j <= i; ++j) gram(j, i) = gram_[i * (i + 1) / 2 + j];
    gram(i, i) += distrust * gram(i, i) + history_[i].variance;
  }
  gram.factor({}, 0);
  Vector weights(count, 1);
  gram.solve(weights);
  scale(1 / sum(weights), weights, weights);

  // Offsets from the last point keep large weights from magnifying the rounding of x.
  fill(scratch_, 0);
  for (Index i = 0; i < count; ++i) {
    add_scaled(history_[i].x, -1, last.x, mean_);
    add_scaled(mean_, mixing_, history_[i].r, mean_);
    add_scaled(scratch_, weights[i], mean_, scratch_);
  }
  const double longest = std::max(longest_leap * last.error, norm(last.x));
  if (!(norm(scratch_) <= longest) || last.error == 0) scale(mixing_, last.r, scratch_);
  add_scaled(last.x, 1, scratch_, scratch_);
  move_to(scratch_);
}

void Settle::retreat() {
  drawn_ = 0;
  if (best_.x.empty()) return;
  if (steps_left_ > 0) damping_ /= 2;
  const In safe = steps_left_ > 0 ? walker_.x : best_.x;
  add_scaled(x_, -1, safe, scratch_);
  add_scaled(safe, 0.25, scratch_, scratch_);
  move_to(scratch_);
}

void Settle::move_to(In point) { set_->project(point, x_); }

std::optional<Stability> Settle::stability(const Probe& probe, Index probes) const {
  if (best_.x.empty()) return std::nullopt;
  SlopeEstimate slope({best_.x, best_.r, best_.variance}, noise());
  for (const Reading& reading : history_) slope.offer({reading.x, reading.r, reading.variance});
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
    table.insert(table.end(), {reading.variance, reading.error});
  };
  pack(best_);
  pack(walker_.x.empty() ? best_ : walker_);
  for (const Reading& reading : history_) pack(reading);
  fields.growing("readings", table);
  if (table.size() % (2 * n + 2) != 0 || table.size() == 2 * n + 2) {
    refuse("the saved state does not fit ", n, " parameters; load it into the same kind of object");
  }
  best_ = walker_ = {};
  forget(history_.size());
  for (Index k = 0; k * (2 * n + 2) < table.size(); ++k) {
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
  fields("hidden", hidden_);
  fields("mixing", mixing_);
  fields("milestone", milestone_);
  fields("idle", idle_);
  fields("damping", damping_);
  fields("walked_to", walked_to_);
  fields("stretch", stretch_);
  fields("steps_left", steps_left_);
}

}  // namespace poise
