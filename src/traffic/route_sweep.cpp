#include "poise/traffic/route_sweep.hpp"

#include "traffic/passes.hpp"

namespace poise {

// Most pairs have few trips, and it is costly to move them about while the costs are still far from
// right. So the first passes are made with a sample of the demand, and the rest joins its bushes.
struct RouteSweep::Rehearsal {
  Rehearsal(const RoadModel& model, Demand few) : sample(std::move(few)), passes(model, sample) {
    passes.start_from(RouteBook(model.origins.size()), waves_for(model, sample));
  }

  /// Returns whether the sample is as near to its equilibrium as that is to the demand's.
  bool step(double target) {
    const Work work = passes.step(target);
    calls += work.calls;
    return work.estimate <= std::max(target, 1.5e-3) || calls == 10;
  }

  const Demand sample;
  Passes passes;
  Index calls = 0;
};

RouteSweep::RouteSweep(const TrafficProblem& problem, const Routes& earlier)
    : problem_(problem),
      passes_(std::make_unique<Passes>(problem.model(), problem.model().demand)) {
  const RoadModel& model = problem.model();
  if (!earlier.bushes.empty()) {
    passes_->start_from(carried_over(model, earlier), 1);
  } else if (std::optional<Demand> sample = model.sample()) {
    rehearsal_ = std::make_unique<Rehearsal>(model, std::move(*sample));
  } else {
    passes_->start_from(RouteBook(model.origins.size()), waves_for(model, model.demand));
  }
}

RouteSweep::~RouteSweep() = default;

Work RouteSweep::step(double target) {
  if (!rehearsal_) return passes_->step(target);
  if (rehearsal_->step(target)) {
    const RoadModel& model = problem_.model();
    passes_->start_from(std::move(rehearsal_->passes.book()), waves_for(model, model.demand));
    rehearsal_.reset();
  }
  return {.estimate = infinity};
}

std::vector<Candidate> RouteSweep::candidates() const {
  return {{PointKind::last, passes_->loaded() ? passes_->flows() : problem_.set()->center()}};
}

void RouteSweep::visit(Fields& fields) {
  passes_->visit(fields);
  if (passes_->loaded()) rehearsal_.reset();
}

std::optional<Routes> RouteSweep::routes() && {
  if (!passes_->loaded()) return std::nullopt;
  return published(problem_.model(), std::move(passes_->book()));
}

}  // namespace poise
