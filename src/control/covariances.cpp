#include "control/covariances.hpp"

#include <cmath>

#include "core/vectors.hpp"

namespace poise {
namespace {

// A sum beyond this may overflow when its steps are doubled.
constexpr double largest = 1e140;

}  // namespace

Covariances::Covariances(const SystemEntries& system, Poll poll)
    : system_(system),
      poll_(std::move(poll)),
      mean_(system.a.size()),
      side_(padded(system.states)) {
  // Rows that lie a large power of two apart would evict each other from the cache.
  if (side_ % 64 == 0) side_ += 4;
  room_.resize(6 * side_ * side_);
  Out room = room_;
  for (Out* matrix : {&sum_, &noise_, &tail_, &scratch_, &loop_.matrix, &loop_.turned}) {
    *matrix = room.first(side_ * side_);
    room = room.subspan(side_ * side_);
  }
}

void Covariances::pad(In matrix, Out out) const {
  if (side_ > system_.states) fill(out, 0);
  restride(matrix, system_.states, out, side_, system_.states);
}

void Covariances::close(In gain, Loop& loop) const {
  const Index n = system_.states;
  pad(system_.a, loop.matrix);
  const Block<double> driven{loop.matrix.data(), std::min(n, system_.band), n, side_};
  multiply({driven, rows_of(system_.b, system_.inputs), rows_of(gain, n), driven.data, -1});
  kernels<DenseKernels>().transpose(side_, loop.matrix.data(), loop.turned.data());
  loop.band = system_.band;
}

// The lower triangle is enough, and that needs s M' only as far above the diagonal as M's band.
void Covariances::sandwich(double factor, const Loop& loop, In s, In base, Out out) {
  if (side_ > 32) poll_();
  multiply({.out = into(scratch_, side_),
            .a = square(s),
            .b = square(loop.turned),
            .b_above = loop.band,
            .out_above = loop.band});
  multiply({.out = into(out, side_),
            .a = square(loop.matrix),
            .b = square(scratch_),
            .base = base.data(),
            .factor = factor,
            .a_below = loop.band,
            .out_above = 0});
  kernels<DenseKernels>().mirror_lower(side_, out.data());
}

void Covariances::square_loop() {
  multiply({.out = into(scratch_, side_),
            .a = square(loop_.matrix),
            .b = square(loop_.matrix),
            .a_below = loop_.band,
            .b_below = loop_.band});
  std::swap(loop_.matrix, scratch_);
  kernels<DenseKernels>().transpose(side_, loop_.matrix.data(), loop_.turned.data());
  loop_.band = std::min(2 * loop_.band, unbanded);
}

bool Covariances::sum_by_steps(In other, double share) {
  Vector now(sum_.begin(), sum_.end());
  Vector room(2 * now.size());
  Loop other_loop{Out(room).first(now.size()), Out(room).last(now.size())};
  close(other, other_loop);
  for (Index step = 1; step < system_.horizon; ++step) {
    if (!(norm(sum_) < largest)) return false;
    if (step % 64 == 0) poll_();
    sandwich(1 - share, loop_, now, noise_, tail_);
    sandwich(share, other_loop, now, tail_, now);
    add_scaled(sum_, 1, now, sum_);
  }
  return true;
}

// With L(X) = M X M' for the closed loop M, the sum is that of L^k (U + (steps - 1 - k) V) over
// k < steps, plus L^steps Z. U is `sum_`, V `noise_` and Z `tail_`. Taking the terms in pairs gives
// a sum of the same form with half the steps and M squared, and an odd one moves into Z.
bool Covariances::sum_by_halving() {
  // No entry of a covariance is larger than its trace.
  const auto bounded = [&](In matrix) { return trace_of(square(matrix)) < largest; };
  bool has_tail = false;
  for (Index steps = system_.horizon; steps > 0;) {
    if (!bounded(sum_) || (has_tail && !bounded(tail_))) return false;
    // The last few are not worth a wider band.
    if (steps % 2 == 1 || steps <= (2 * loop_.band < side_ ? 6U : 2U)) {
      if (has_tail) {
        sandwich(1, loop_, tail_, sum_, tail_);
      } else {
        copy(sum_, tail_);
      }
      has_tail = true;
      add_scaled(sum_, 1, noise_, sum_);
      --steps;
      continue;
    }
    if (std::ranges::equal(sum_, noise_)) {
      sandwich(1, loop_, noise_, noise_, noise_);
      add_scaled(sum_, 1, noise_, sum_);
    } else {
      sandwich(1, loop_, sum_, sum_, sum_);
      add_scaled(sum_, 1, noise_, sum_);
      sandwich(1, loop_, noise_, noise_, noise_);
    }
    scale(2, noise_, noise_);
    steps /= 2;
    square_loop();
  }
  std::swap(sum_, tail_);
  return true;
}

double Covariances::input_cost(In gain) const {
  return dot(product_of(system_.r, gain, system_.states), product_of(gain, mean_, system_.states));
}

double Covariances::follow(In gain, In other, double share) {
  const Index n = system_.states;
  pad(system_.start, sum_);
  pad(system_.noise, noise_);
  close(share < 1 ? gain : other, loop_);
  const bool whole = share > 0 && share < 1 ? sum_by_steps(other, share) : sum_by_halving();
  restride(sum_.first(n * side_), side_, mean_, n, n);
  scale(1 / static_cast<double>(system_.horizon), mean_, mean_);
  if (!whole) return infinity;
  double cost = dot(system_.q, mean_);
  if (share < 1) cost += (1 - share) * input_cost(gain);
  if (share > 0) cost += share * input_cost(other);
  return std::isnan(cost) ? infinity : cost;
}

// The sum of Z_k (I + (steps - 2 - k) noise) M'^k with Z_k = rows M^k: out along the powers, and
// back by Horner's rule.
void Covariances::multiply_by_mean(In gain, std::optional<double> even_noise, Out rows) {
  const Index n = system_.states;
  const Index steps = system_.horizon;
  const Index size = padded(rows.size() / n) * side_;
  sweep_.resize((steps + 1) * size);
  const auto z = [&](Index k) { return Out(sweep_).subspan(k * size, size); };
  close(gain, loop_);
  if (!even_noise) pad(system_.noise, noise_);
  fill(z(0), 0);
  restride(rows, n, z(0), side_, n);
  for (Index k = 1; k < steps; ++k) {
    if (k % 16 == 0 && side_ > 100) poll_();
    multiply({.out = into(z(k), side_),
              .a = square(z(k - 1)),
              .b = square(loop_.matrix),
              .b_below = loop_.band});
  }
  const Out term = z(steps);
  for (Index k = steps; k-- > 0;) {
    if (k % 16 == 0 && side_ > 100) poll_();
    const double weight = static_cast<double>(steps - k) - 2;
    if (even_noise) {
      scale(1 + weight * *even_noise, z(k), term);
    } else {
      multiply({into(term, side_), square(z(k)), square(noise_), z(k).data(), weight});
    }
    if (k + 1 == steps) {
      copy(term, z(k));
      continue;
    }
    multiply({.out = into(z(k), side_),
              .a = square(z(k + 1)),
              .b = square(loop_.turned),
              .base = term.data(),
              .b_above = loop_.band});
  }
  restride(z(0).first(rows.size() / n * side_), side_, rows, n, n);
  scale(1 / static_cast<double>(steps), rows, rows);
}

}  // namespace poise
