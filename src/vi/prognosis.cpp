#include "vi/prognosis.hpp"

#include <cmath>
#include <utility>

namespace poise {
namespace {

// How many trials with no new record each verdict needs, at the least. A drift has the longest
// wait, because the way to a far solution looks just the same.
constexpr Index wait_at_rounding = 100;
constexpr Index wait_for_cycle = 2048;
constexpr Index wait_for_drift = 32768;

}  // namespace

Prognosis::Prognosis(const Point& start, bool bounded)
    : start_size_(std::max(1.0, start.size)), bounded_(bounded) {}

void Prognosis::observe(const Point& point) {
  if (point.merit < halved_ / 2) {
    halved_ = point.merit;
    halved_at_ = trials_;
  }
  if (!(point.merit < 0.999 * record_)) return;
  record_ = point.merit;
  record_rounding_ = point.rounding;
  record_at_ = trials_;
  landmark_.reset();
  next_review_ = std::max(wait_for_cycle / 2, trials_);
}

std::optional<Status> Prognosis::verdict(const ReflectedSteps& steps, double target) {
  const Index idle = ++trials_ - record_at_;
  const Point& point = *steps.point();
  if (!bounded_ && point.size > std::max(1e13 * start_size_, target / epsilon)) {
    return Status::diverging;
  }
  // At a jump in F, or at the edge of where it is finite, the step shrinks until x cannot move.
  const bool stuck = steps.step() * point.merit <= 16 * epsilon * point.size;
  const bool down_to_rounding = record_ <= 16 * record_rounding_;
  if (!(steps.step() > 1e-300) ||
      (idle > wait_at_rounding + record_at_ / 4 && (stuck || down_to_rounding))) {
    return steps.blocked() ? Status::non_finite : Status::stalled;
  }
  return idle >= next_review_ ? review_path(steps) : std::nullopt;
}

// Compares where the steps have got to since the last review with how far they went.
std::optional<Status> Prognosis::review_path(const ReflectedSteps& steps) {
  const Index idle = trials_ - record_at_;
  const PointPtr landmark = std::exchange(landmark_, steps.point());
  const double path = steps.travelled() - std::exchange(travelled_, steps.travelled());
  next_review_ = std::max(2 * idle, wait_for_cycle / 2);
  if (!landmark) return std::nullopt;
  if (Secant(*landmark, *landmark_).move() <= path / 32) {
    if (steps.blocked()) return Status::non_finite;
    return Status::cycling;
  }
  if (!bounded_ && idle >= wait_for_drift && landmark_->size > 1.25 * landmark->size) {
    return Status::diverging;
  }
  return std::nullopt;
}

void Prognosis::visit(Fields fields, Evaluator& evaluator) {
  fields("start_size", start_size_);
  fields("trials", trials_);
  fields("record", record_);
  fields("record_rounding", record_rounding_);
  fields("record_at", record_at_);
  fields("halved", halved_);
  fields("halved_at", halved_at_);
  evaluator.visit_point(fields.within("landmark"), landmark_);
  fields("travelled", travelled_);
  fields("next_review", next_review_);
}

}  // namespace poise
