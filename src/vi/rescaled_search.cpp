#include "vi/rescaled_search.hpp"

#include <bit>
#include <cmath>

#include "core/random.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

constexpr Index first_epoch = 16;  // trials between probes; it doubles while the scales hold
constexpr double uneven = 4;       // the growth of a scale that is worth a restart
constexpr double even = 2;         // the growth at which the scales are left as they are
constexpr Index most_rounds = 12;
constexpr double most_growth = 16;  // of a scale in one round
constexpr double widest = 1e100;
// Where F is constant any scale fits. A step may then move x by this many times its size.
constexpr double longest_move = 1e4;

}  // namespace

RescaledSearch::RescaledSearch(const OperatorProblem& problem, Evaluator& outer, Index memory,
                               bool bounded)
    : outer_(outer),
      prox_(problem.diagonal_prox()),
      memory_(memory),
      bounded_(bounded),
      scales_(outer.dim(), 1),
      steps_(outer.dim()),
      problem_(scaled_problem()),
      evaluator_(problem_) {}

OperatorProblem RescaledSearch::scaled_problem() {
  // The prox leaves its x for F, since the way back from u could round to outside the set.
  const auto apply = [this](In u, Out f) {
    const PointPtr point = outer_.evaluate_in_set();
    for (Index i = 0; i < u.size(); ++i) f[i] = scales_[i] * point->f[i];
    if (point->merit < halved_ / 2) {
      halved_ = point->merit;
      idle_ = 0;
    }
  };
  const auto prox = [this](In point, double step, Out u) {
    for (Index i = 0; i < u.size(); ++i) {
      u[i] = scales_[i] * point[i];
      steps_[i] = step * scales_[i] * scales_[i];
    }
    prox_.apply(u, steps_, outer_.z());
    for (Index i = 0; i < u.size(); ++i) u[i] = outer_.z()[i] / scales_[i];
  };
  return {whole_space(scales_.size()), {.apply = apply}, std::make_shared<CustomPenalty>(prox)};
}

void RescaledSearch::start_at(const ReflectedSteps& steps) {
  const bool all_tied = !prox_.tied.empty() && prox_.tied.front().size == scales_.size();
  if (!all_tied && scales_.size() > 1) remember(steps);
  idle_ = 0;
}

void RescaledSearch::remember(const ReflectedSteps& steps) {
  const Point& point = *steps.point();
  base_.resize(scales_.size());
  for (Index i = 0; i < base_.size(); ++i) base_[i] = scales_[i] * point.x[i];
  // A hundredth of a step is short enough to see the slope here, and long enough to see it at all.
  move_ = 1e-2 * steps.step() * point.merit / std::sqrt(static_cast<double>(base_.size()));
  trials_left_ = 0;
}

void RescaledSearch::advance(double target) {
  ++idle_;
  if (trials_left_ == 0 || !search_) {
    survey_slopes();
    return;
  }
  search_->advance(target);
  if (--trials_left_ == 0) remember(search_->steps());
}

void RescaledSearch::survey_slopes() {
  for (Index i = 0; i < base_.size(); ++i) evaluator_.z()[i] = base_[i] / scales_[i];
  const PointPtr base = evaluator_.evaluate_nearest();
  const Vector slopes = row_lengths(*base);
  const double steepest = survey(slopes).most;
  if (!all_finite(slopes)) {
    move_ /= 100;
  } else if (rounds_ < most_rounds && steepest > 0 && equalise(*base, slopes)) {
    search_.reset();
    ++rounds_;
  } else if (search_) {
    trials_left_ = epoch_ *= 2;
  } else if ((epoch_ > 0 || survey(scales_).most > 1) && steepest > 0) {
    search_.emplace(evaluator_, base, memory_, bounded_, 0.25 / steepest);
    trials_left_ = epoch_ = first_epoch;
    rounds_ = 0;
  } else {
    base_.clear();
    fill(scales_, 1);
    rounds_ = epoch_ = 0;
  }
}

// Tied coordinates all get the longest of their rows.
Vector RescaledSearch::row_lengths(const Point& base) {
  const Index n = scales_.size();
  Vector lengths(n);
  // The more rows there are, the more probes it takes for none to look flat by chance.
  const Index probes = 3 + std::bit_width(n);
  for (Index k = 0; k < probes; ++k, ++idle_) {
    for (Index i = 0; i < n; ++i) {
      const double draw = uniform(evaluator_.calls(), i) - 0.5;
      evaluator_.z()[i] = base.x[i] + move_ * (draw + std::copysign(0.75, draw));
    }
    const PointPtr probe = evaluator_.evaluate_nearest();
    for (Index i = 0; i < n; ++i) lengths[i] = std::hypot(lengths[i], probe->f[i] - base.f[i]);
    if (!all_finite(lengths)) return lengths;
  }
  scale(1 / (move_ * std::sqrt(static_cast<double>(probes))), lengths, lengths);
  for (const Range& range : prox_.tied) {
    fill(range.of(Out(lengths)), survey(range.of(In(lengths))).most);
  }
  return lengths;
}

// Returns whether the scales have changed.
bool RescaledSearch::equalise(const Point& base, In lengths) {
  const double steepest = survey(lengths).most;
  const double farthest = longest_move * std::max(1.0, norm(base_));
  Vector growth(lengths.size());
  for (Index i = 0; i < growth.size(); ++i) {
    const double room = farthest * steepest / (scales_[i] * std::abs(base.f[i]));
    const double wanted = std::sqrt(std::min(steepest / lengths[i], room));
    growth[i] = std::max(1.0, std::min({wanted, most_growth, widest / scales_[i]}));
  }
  for (const Range& range : prox_.tied) {
    fill(range.of(Out(growth)), survey(range.of(In(growth))).least);
  }
  if (survey(growth).most < (rounds_ == 0 ? uneven : even)) return false;
  for (Index i = 0; i < growth.size(); ++i) scales_[i] *= growth[i];
  // The least scale stays 1.
  const double least = survey(scales_).least;
  scale(1 / least, scales_, scales_);
  move_ *= least / even;
  return true;
}

void RescaledSearch::visit(Fields& fields) {
  fields("scales", scales_);
  fields.growing("base", base_);
  fields.require((base_.empty() || base_.size() == scales_.size()) && all_finite(scales_) &&
                 survey(scales_).least > 0);
  fields("move", move_);
  fields("rounds", rounds_);
  fields("epoch", epoch_);
  fields("trials_left", trials_left_);
  fields("halved", halved_);
  fields("idle", idle_);
  fields.part("evaluator", evaluator_);
  Search::visit(fields.within("search"), search_, evaluator_, memory_, bounded_);
}

}  // namespace poise
