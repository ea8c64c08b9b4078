#include "vi/newton_search.hpp"

#include <cmath>

#include "core/vectors.hpp"
#include "vi/affine_on_box.hpp"

namespace poise {
namespace {

constexpr Index most_poor_moves = 4;  // that fail to halve the residual
constexpr double least_share = 1e-2;

}  // namespace

NewtonSearch::NewtonSearch(const Box& box, Evaluator& evaluator)
    : box_(box), evaluator_(evaluator) {
  for (Index i = 0; i < box.dim(); ++i) {
    if (box.lower()[i] < box.upper()[i]) free_.push_back(i);
  }
}

Index NewtonSearch::worth_after() const {
  const Index n = free_.size();
  return 60 + 6 * n + n * n / 128;
}

void NewtonSearch::start() {
  ++tries_;
  poor_moves_ = 0;
  jacobian_.clear();
  move_.clear();
  copy(evaluator_.best()->x, evaluator_.z());
  base_ = evaluator_.evaluate_in_set();
  if (!base_->finite() || free_.empty()) base_.reset();
}

void NewtonSearch::advance() {
  if (jacobian_.size() < free_.size() * free_.size()) {
    probe();
    return;
  }
  if (move_.empty()) plan_move();
  try_move();
}

// Short probes suit a curved F. Long ones keep the digits that an ill-conditioned affine F needs,
// so the tries take turns.
void NewtonSearch::probe() {
  const Index j = free_[jacobian_.size() / free_.size()];
  const double from = base_->x[j];
  const double size = base_->size > 0 ? std::abs(from) + 1e-2 * base_->size : 1;
  const double reach = (tries_ % 2 == 1 ? 1e-6 : 0.1) * size;
  const double up = std::min(box_.upper()[j] - from, reach);
  const double down = std::min(from - box_.lower()[j], reach);
  copy(base_->x, evaluator_.z());
  evaluator_.z()[j] += up >= down ? up : -down;
  const PointPtr point = evaluator_.evaluate_nearest();
  for (const Index i : free_)
    jacobian_.push_back((point->f[i] - base_->f[i]) / (point->x[j] - from));
  fresh_ = true;
  if (!all_finite(In(jacobian_).last(free_.size()))) base_.reset();
}

void NewtonSearch::plan_move() {
  Vector offset;
  Vector lower;
  Vector upper;
  for (const Index i : free_) {
    offset.push_back(base_->f[i]);
    lower.push_back(box_.lower()[i] - base_->x[i]);
    upper.push_back(box_.upper()[i] - base_->x[i]);
  }
  const Matrix jacobian =
      Matrix::view({free_.size(), free_.size()}, jacobian_, Order::column_major);
  move_ = solve_affine_on_box(jacobian, offset, lower, upper);
  share_ = 1;
}

void NewtonSearch::try_move() {
  copy(base_->x, evaluator_.z());
  for (Index k = 0; k < free_.size(); ++k) evaluator_.z()[free_[k]] += share_ * move_[k];
  const PointPtr point = evaluator_.evaluate_nearest();
  const double gain = base_->merit / point->merit;
  if (gain > 1 + share_ / 4) {
    base_ = point;
    // A Jacobian that has served this well serves again.
    if (gain < 10) jacobian_.clear();
    if (gain < 2 && ++poor_moves_ > most_poor_moves) base_.reset();
  } else if (!fresh_) {
    jacobian_.clear();
  } else {
    share_ /= 4;
    if (share_ < least_share) base_.reset();
    return;
  }
  fresh_ = false;
  move_.clear();
}

void NewtonSearch::visit(Fields& fields) {
  fields("tries", tries_);
  evaluator_.visit_point(fields.within("base"), base_);
  if (!base_) return;
  fields("poor_moves", poor_moves_);
  fields.growing("jacobian", jacobian_);
  fields("fresh", fresh_);
  fields.growing("move", move_);
  fields("share", share_);
  const Index n = free_.size();
  fields.require(n > 0 && jacobian_.size() <= n * n && jacobian_.size() % n == 0 &&
                 all_finite(jacobian_) && (move_.empty() || move_.size() == n));
}

}  // namespace poise
