#include "vi/affine_on_box.hpp"

#include <Eigen/LU>
#include <cmath>

#include "core/vectors.hpp"
#include "poise/core/interrupt.hpp"
#include "vi/balance.hpp"

namespace poise {
namespace {

using Values = Eigen::ArrayXd;

Values values_of(In values) {
  return Eigen::Map<const Values>(values.data(), static_cast<Eigen::Index>(values.size()));
}

/// The lower or the upper bounds. An infinite one has no price.
struct Side {
  double sign;  // of the change in `room` as d grows
  Values room;
  Values price = {};
  Values price_change = {};
  Values aim = {};  // for room * price

  [[nodiscard]] double products_after(double step, const Values& move) const {
    const Values products = (room + step * sign * move) * (price + step * price_change);
    return room.isFinite().select(products, 0.0).sum();
  }
};

// Follows room * price = mu down to 0, where matrix d + offset is the lower price less the upper.
class CentralPath {
 public:
  // The solution is expected at a distance of about 1.
  CentralPath(Eigen::MatrixXd matrix, Values offset, const Values& lower, const Values& upper)
      : matrix_(std::move(matrix)), offset_(std::move(offset)) {
    const Values margin = ((upper - lower) / 2).min(1.0);
    d_ = (lower + margin).max(0.0).min(upper - margin);
    sides_ = {{{1, (d_ - lower).max(margin)}, {-1, (upper - d_).max(margin)}}};
    value_ = (matrix_ * d_.matrix()).array() + offset_;
    for (Side& side : sides_) {
      side.price = side.room.isFinite().select(1 / side.room + (side.sign * value_).max(0.0), 0.0);
      side.price_change = move_ = Values::Zero(d_.size());
      bounds_ += static_cast<double>(side.room.isFinite().count());
    }
  }

  [[nodiscard]] const Values& point() const { return d_; }
  [[nodiscard]] double mu() const { return mu_after(0); }
  [[nodiscard]] double residual() const {
    return value_.max(-sides_[1].room).min(sides_[0].room).matrix().norm();
  }

  void advance() {
    Eigen::MatrixXd system = matrix_;
    system.diagonal().array() += 1e-14;  // for free coordinates on which the matrix is singular
    for (const Side& side : sides_) system.diagonal().array() += side.price / side.room;
    const Eigen::PartialPivLU<Eigen::Ref<Eigen::MatrixXd>> factors(system);

    for (Side& side : sides_) side.aim = Values::Zero(d_.size());
    const double predicted = mu_after(find_direction(factors, 1));
    const double aim = mu() > 0 ? mu() * std::pow(std::min(1.0, predicted / mu()), 3) : 0;
    for (Side& side : sides_) side.aim = aim - side.sign * move_ * side.price_change;
    const double step = find_direction(factors, 0.995);

    d_ += step * move_;
    for (Side& side : sides_) {
      side.room += step * side.sign * move_;
      side.price += step * side.price_change;
    }
    value_ = (matrix_ * d_.matrix()).array() + offset_;
  }

 private:
  [[nodiscard]] double mu_after(double step) const {
    return (sides_[0].products_after(step, move_) + sides_[1].products_after(step, move_)) /
           std::max(bounds_, 1.0);
  }

  // Returns the step along it: `share` of the way to where a room or a price ends, and at most 1.
  template <class Factors>
  double find_direction(const Factors& factors, double share) {
    Values wanted = -value_;
    for (const Side& side : sides_) wanted += side.sign * side.aim / side.room;
    move_.matrix() = factors.solve(wanted.matrix());
    double fastest = share;
    for (Side& side : sides_) {
      side.price_change = (side.aim - side.price * side.sign * move_) / side.room - side.price;
      fastest =
          std::max({fastest, (-side.sign * move_ / side.room).maxCoeff(),
                    (side.price > 0).select(-side.price_change / side.price, 0.0).maxCoeff()});
    }
    return share / fastest;
  }

  Eigen::MatrixXd matrix_;
  Values offset_;
  Values d_;
  Values value_;
  Values move_;
  std::array<Side, 2> sides_{};
  double bounds_ = 0;
};

Values best_along(CentralPath path) {
  Values best = Values::Zero(path.point().size());
  double least = infinity;
  for (Index iteration = 0, idle = 0; iteration < 80; ++iteration) {
    const double residual = path.residual();
    idle = residual < 0.9 * least ? 0 : idle + 1;
    if (residual < least) {
      least = residual;
      best = path.point();
    }
    if (!(residual > 1e-14 && residual < infinity) || (idle >= 3 && path.mu() < 1e-20)) break;
    heed_interrupt();
    path.advance();
  }
  return best;
}

}  // namespace

Vector solve_affine_on_box(const Matrix& matrix, In offset, In lower, In upper) {
  const Scales scales = balance_lines(matrix);
  Values rows = values_of(scales.rows);
  Values columns = values_of(scales.columns);
  const auto n = rows.size();
  Eigen::MatrixXd balanced = Eigen::Map<const Eigen::MatrixXd>(matrix.values().data(), n, n);
  if (matrix.order() == Order::row_major) balanced.transposeInPlace();
  balanced = rows.matrix().asDiagonal() * balanced * columns.matrix().asDiagonal();
  if (const double largest = balanced.cwiseAbs().maxCoeff(); largest > 0) {
    balanced /= largest;
    rows /= largest;
  }

  // The unit is ten times the longest projected step.
  const Values low = values_of(lower);
  const Values high = values_of(upper);
  const double unit =
      10 * (-rows * values_of(offset)).max(low / columns).min(high / columns).abs().maxCoeff();
  if (!std::isnormal(unit)) return Vector(offset.size());
  columns *= unit;
  const Values best = columns * best_along({std::move(balanced), rows * values_of(offset) / unit,
                                            low / columns, high / columns});

  // The path never quite reaches a bound.
  const Values near = 1e-13 * columns.min(high - low);
  const Values d = (best - low < near).select(low, (high - best < near).select(high, best));
  return {d.begin(), d.end()};
}

}  // namespace poise
