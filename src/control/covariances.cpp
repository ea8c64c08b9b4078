#include "control/covariances.hpp"

#include <bit>
#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// A sum beyond this may overflow when its steps are doubled.
constexpr double largest = 1e140;

}  // namespace

Vector dense_entries(const Matrix& matrix, Shape shape, const char* name) {
  if (matrix.rows() != shape.rows || matrix.columns() != shape.columns) {
    refuse(name, " is ", matrix.rows(), " x ", matrix.columns(), "; it must be ", shape.rows, " x ",
           shape.columns);
  }
  Vector entries;
  entries.reserve(shape.rows * shape.columns);
  for (Index i = 0; i < shape.rows; ++i) {
    for (Index j = 0; j < shape.columns; ++j) entries.push_back(matrix(i, j));
  }
  check_vector(entries, entries.size(), name);
  return entries;
}

void add_product(double factor, In a, In b, Index columns, Out out, bool transpose_a) {
  const Index down = transpose_a ? 1 : b.size() / columns;
  const Index across = transpose_a ? out.size() / columns : 1;
  kernels<RowKernels>().add_product(factor, a.data(), down, across, b, columns, out);
}

Vector transpose_of(In matrix, Index columns) {
  const Index rows = matrix.size() / columns;
  Vector turned(matrix.size());
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) turned[j * rows + i] = matrix[i * columns + j];
  }
  return turned;
}

Covariances::Covariances(const LinearQuadratic& system, Poll poll)
    : system_(system), poll_(std::move(poll)), mean_(system.a_.size()), scratch_(mean_) {}

void Covariances::add_sandwich(double factor, In turned, In s, Out out) {
  const Index n = system_.states();
  if (poll_ && n > 32) poll_();
  fill(scratch_, 0);
  add_product(1, s, turned, n, scratch_);
  add_product(factor, turned, scratch_, n, out, true);
}

Vector Covariances::closed_loop_turned(In gain) const {
  Vector loop = system_.a_;
  add_product(-1, system_.b_, gain, system_.states(), loop);
  return transpose_of(loop, system_.states());
}

double Covariances::input_cost(In gain) const {
  Vector weighted(gain.size());
  Vector spread(gain.size());
  add_product(1, system_.r_, gain, system_.states(), weighted);
  add_product(1, gain, mean_, system_.states(), spread);
  return dot(weighted, spread);
}

bool Covariances::sum_by_steps(In turned, In other, double share) {
  Vector now = system_.start_;
  Vector next;
  mean_ = now;
  for (Index step = 1; step < system_.horizon(); ++step) {
    if (!(norm(mean_) < largest)) return false;
    if (poll_ && step % 64 == 0) poll_();
    next = system_.noise_;
    add_sandwich(1 - share, turned, now, next);
    add_sandwich(share, other, now, next);
    std::swap(now, next);
    add_scaled(mean_, 1, now, mean_);
  }
  return true;
}

// After m steps, with M the closed loop: `power` is M^m, `noise` the covariance that the noise has
// built up, and `mean_` the sum of the first m covariances. Each bit of the horizon doubles m, and
// may add 1.
bool Covariances::sum_by_doubling(In turned) {
  const Index n = system_.states();
  Vector power(turned.begin(), turned.end());
  Vector noise = system_.noise_;
  Vector next;
  mean_ = system_.start_;
  double steps = 1;
  const auto multiply_power = [&](In by) {
    next.assign(n * n, 0);
    add_product(1, power, by, n, next);
    std::swap(power, next);
  };
  for (Index bit = std::bit_floor(system_.horizon()) / 2; bit > 0; bit /= 2) {
    if (!(norm(mean_) < largest)) return false;
    add_sandwich(1, power, mean_, mean_);
    add_scaled(mean_, steps, noise, mean_);
    steps *= 2;
    if (bit > 1) {
      add_sandwich(1, power, noise, noise);
      multiply_power(power);
    }
    if ((system_.horizon() & bit) == 0) continue;
    next = system_.start_;
    add_scaled(next, steps++, system_.noise_, next);
    add_sandwich(1, turned, mean_, next);
    std::swap(mean_, next);
    if (bit == 1) continue;
    next = system_.noise_;
    add_sandwich(1, turned, noise, next);
    std::swap(noise, next);
    multiply_power(turned);
  }
  return true;
}

double Covariances::follow(In gain, In other, double share) {
  const bool whole = share > 0 && share < 1
                         ? sum_by_steps(closed_loop_turned(gain), closed_loop_turned(other), share)
                         : sum_by_doubling(closed_loop_turned(share == 0 ? gain : other));
  scale(1 / static_cast<double>(system_.horizon()), mean_, mean_);
  if (!whole) return infinity;
  double cost = dot(system_.q_, mean_);
  if (share < 1) cost += (1 - share) * input_cost(gain);
  if (share > 0) cost += share * input_cost(other);
  return std::isnan(cost) ? infinity : cost;
}

}  // namespace poise
