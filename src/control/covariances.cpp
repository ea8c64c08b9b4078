#include "control/covariances.hpp"

#include <cmath>

#include "control/feature_rows.hpp"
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
    : system_(system),
      poll_(std::move(poll)),
      mean_(system.a_.size()),
      side_(padded(system.states())) {
  // Rows that lie a large power of two apart would evict each other from the cache.
  if (side_ % 64 == 0) side_ += 4;
  room_ = make_buffer<double>(6 * side_ * side_);
  Out room(room_.get(), 6 * side_ * side_);
  fill(room, 0);
  for (Out* matrix : {&sum_, &noise_, &tail_, &turned_, &other_, &scratch_}) {
    *matrix = room.first(side_ * side_);
    room = room.subspan(side_ * side_);
  }
}

void Covariances::sandwich(double factor, In turned, In s, In base, Out out) {
  if (poll_ && side_ > 32) poll_();
  const auto multiply = kernels<RowKernels>().multiply_squares;
  multiply(side_, 1, s.data(), turned.data(), nullptr, false, scratch_.data());
  multiply(side_, factor, turned.data(), scratch_.data(), base.data(), true, out.data());
}

void Covariances::close_loop(In gain, Out turned) const {
  const Index n = system_.states();
  Vector loop = system_.a_;
  add_product(-1, system_.b_, gain, n, loop);
  fill(turned, 0);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) turned[j * side_ + i] = loop[i * n + j];
  }
}

double Covariances::input_cost(In gain) const {
  Vector weighted(gain.size());
  Vector spread(gain.size());
  add_product(1, system_.r_, gain, system_.states(), weighted);
  add_product(1, gain, mean_, system_.states(), spread);
  return dot(weighted, spread);
}

bool Covariances::sum_by_steps(double share) {
  Vector now(sum_.begin(), sum_.end());
  for (Index step = 1; step < system_.horizon(); ++step) {
    if (!(norm(sum_) < largest)) return false;
    if (poll_ && step % 64 == 0) poll_();
    sandwich(1 - share, turned_, now, noise_, tail_);
    sandwich(share, other_, now, tail_, now);
    add_scaled(sum_, 1, now, sum_);
  }
  return true;
}

// With L(X) = M X M' for the closed loop M, the sum is that of L^k (U + (steps - 1 - k) V) over
// k < steps, plus L^steps Z. U is `sum_`, V `noise_` and Z `tail_`. Taking the terms in pairs gives
// a sum of the same form with half the steps and M squared, and an odd one moves into Z.
bool Covariances::sum_by_halving() {
  // No entry of a covariance is larger than its trace.
  const auto bounded = [&](In matrix) {
    double trace = 0;
    for (Index i = 0; i < matrix.size(); i += side_ + 1) trace += matrix[i];
    return trace < largest;
  };
  bool has_tail = false;
  for (Index steps = system_.horizon(); steps > 0;) {
    if (!bounded(sum_) || (has_tail && !bounded(tail_))) return false;
    if (steps % 2 == 1 || steps == 2) {
      if (has_tail) {
        sandwich(1, turned_, tail_, sum_, tail_);
      } else {
        copy(sum_, tail_);
      }
      has_tail = true;
      add_scaled(sum_, 1, noise_, sum_);
      --steps;
      continue;
    }
    if (std::equal(sum_.begin(), sum_.end(), noise_.begin())) {
      sandwich(1, turned_, sum_, sum_, other_);
      add_scaled(other_, 1, noise_, sum_);
      scale(2, other_, noise_);
    } else {
      sandwich(1, turned_, sum_, sum_, sum_);
      add_scaled(sum_, 1, noise_, sum_);
      sandwich(1, turned_, noise_, noise_, noise_);
      scale(2, noise_, noise_);
    }
    steps /= 2;
    square_loop();
  }
  std::swap(sum_, tail_);
  return true;
}

void Covariances::square_loop() {
  kernels<RowKernels>().transpose(side_, turned_.data(), scratch_.data());
  kernels<RowKernels>().multiply_squares(side_, 1, scratch_.data(), turned_.data(), nullptr, false,
                                         other_.data());
  std::swap(turned_, other_);
}

double Covariances::follow(In gain, In other, double share) {
  const Index n = system_.states();
  for (const auto& [term, matrix] :
       {std::pair(In(system_.start_), sum_), {system_.noise_, noise_}}) {
    fill(matrix, 0);
    restride(term, n, matrix, side_, n);
  }
  const bool mixed = share > 0 && share < 1;
  close_loop(share < 1 ? gain : other, turned_);
  if (mixed) close_loop(other, other_);
  const bool whole = mixed ? sum_by_steps(share) : sum_by_halving();
  restride(sum_.first(n * side_), side_, mean_, n, n);
  scale(1 / static_cast<double>(system_.horizon()), mean_, mean_);
  if (!whole) return infinity;
  double cost = dot(system_.q_, mean_);
  if (share < 1) cost += (1 - share) * input_cost(gain);
  if (share > 0) cost += share * input_cost(other);
  return std::isnan(cost) ? infinity : cost;
}

}  // namespace poise
