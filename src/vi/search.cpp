#include "vi/search.hpp"

#include <cmath>
#include <utility>

#include "core/vectors.hpp"

namespace poise {
namespace {

// Chosen on seeds 1 to 20 of the benchmark's problems, whose calls depend little on them.
constexpr Index least_pause = 6;
constexpr double first_stride = 4;       // a burst's first step, in reflected steps
constexpr Index patience = 15;           // the points that a burst may go without gaining 1%
constexpr double surprise = 2;           // a rise of the merit that discredits the history
constexpr double blow_up = 30;           // one that ends the burst
constexpr double least_look_ahead = 64;  // along a straight drift, in half pauses

// Among many solutions, a leap can find one too far away to certify. This is the most by which a
// burst may outgrow the point that it left.
constexpr double longest_leap = 1e4;

}  // namespace

Search::Search(Evaluator& evaluator, const PointPtr& start, Index memory, bool bounded,
               std::optional<double> step)
    : evaluator_(evaluator),
      steps_(evaluator, start, step),
      prognosis_(*start, bounded),
      memory_(memory),
      pause_(least_pause),
      look_ahead_(least_look_ahead) {
  if (memory > 0) anderson_.emplace(evaluator.dim(), memory);
}

void Search::advance(double target) {
  if (burst_ && anderson_) {
    Burst& burst = *burst_;
    Anderson& anderson = *anderson_;
    if (!extend(burst, anderson)) {
      conclude(burst, anderson);
      burst_.reset();
    }
  } else {
    take_step();
  }
  failure_ = prognosis_.verdict(steps_, target);
}

void Search::take_step() {
  if (!steps_.advance()) return;
  const PointPtr& point = steps_.point();
  record_ = std::min(record_, point->merit);
  prognosis_.observe(*point);
  if (!anderson_) return;
  // Only the steps just before a burst are worth the cost of remembering.
  if (--steps_left_ <= memory_) anderson_->add(point);
  if (steps_left_ == pause_ / 2) {
    midway_ = point;
    travelled_ = steps_.travelled();
  }
  if (steps_left_ > 0) return;
  if (const PointPtr start = burst_start(*anderson_)) {
    burst_ = Burst{first_stride * steps_.step(), start, start, start->merit};
  }
}

// Along an edge where F is all but constant, the steps crawl in a straight line at a constant
// merit, and extrapolation has nothing to go by. So this tries a step far down that line. If it
// still goes the same way, the steps leap there and there is no burst; if not, a burst starts
// there.
PointPtr Search::burst_start(Anderson& anderson) {
  PointPtr point = steps_.point();
  const PointPtr midway = std::exchange(midway_, nullptr);
  if (!midway || point->merit < 0.99 * midway->merit ||
      !(Secant(*midway, *point).move() > 0.99 * (steps_.travelled() - travelled_))) {
    return point;
  }
  const Out z = evaluator_.z();
  Vector drift(z.size());
  add_scaled(point->x, -1, midway->x, drift);
  add_scaled(point->x, look_ahead_, drift, z);
  const PointPtr far = evaluator_.evaluate_nearest();
  if (!far->finite()) return point;
  add_scaled(far->x, -steps_.step(), far->f, z);
  PointPtr ahead = evaluator_.evaluate(steps_.step());
  if (!ahead->finite()) return point;

  anderson.clear();
  anderson.add(ahead);
  add_scaled(ahead->x, -1, far->x, z);
  const bool onward = dot(z, drift) > 0.99 * norm(z) * norm(drift);
  if (!onward || ahead->merit < 0.5 * point->merit || ahead->merit > surprise * point->merit) {
    look_ahead_ = std::max(least_look_ahead, look_ahead_ / 4);
    return ahead;
  }
  look_ahead_ *= 2;
  steps_.restart_at(ahead);
  steps_left_ = pause_;
  return nullptr;
}

bool Search::extend(Burst& burst, Anderson& anderson) {
  const Extrapolation proposal = anderson.propose(burst.step, evaluator_.z());
  const Point& origin = *steps_.point();
  const Secant secant(proposal.secant);
  // Extrapolation is drawn to any solution, also to one that the steps would flee, such as the
  // second root past a fold. A burst that alone has strayed to where F repels is given up.
  if (secant.repels(0.5) && !steps_.repelled()) {
    burst.best = steps_.point();
    return false;
  }
  const double ordinary = std::max({1.0, origin.size, burst.step * origin.force});
  if (!(std::sqrt(proposal.squared_norm) <= longest_leap * ordinary)) return false;
  const PointPtr point = evaluator_.evaluate(burst.step);
  // An ill-conditioned problem gains only after long and erratic stretches, so each burst that is
  // discarded gives the next twice the rope.
  const Index rope = pause_ / least_pause;
  const double merit = point->merit / static_cast<double>(rope);
  if (!(merit <= blow_up * burst.best->merit)) return false;
  prognosis_.observe(*point);

  // Most often other constraints have come to bind, and F is no longer the map of the history.
  if (merit > surprise * burst.last->merit) {
    anderson.clear();
    anderson.add(burst.last);
  }
  anderson.add(point);
  burst.last = point;
  if (point->merit < burst.best->merit) burst.best = point;

  // The step follows, with a lag, the inverse of F's slope along the way that is left to go.
  if (std::isnormal(secant.reach())) burst.step *= std::cbrt(secant.reach() / burst.step);
  if (point->merit < 0.99 * burst.milestone) {
    burst.milestone = point->merit;
    burst.idle = 0;
  }
  return ++burst.idle <= patience * rope;
}

void Search::conclude(const Burst& burst, Anderson& anderson) {
  anderson.clear();
  if (burst.best->merit < 0.9 * record_) {
    record_ = burst.best->merit;
    steps_.restart_at(burst.best);
    anderson.add(burst.best);
    pause_ = least_pause;
  } else {
    pause_ *= 2;
  }
  steps_left_ = pause_;
}

void Search::visit(Fields fields, std::optional<Search>& search, Evaluator& evaluator, Index memory,
                   bool bounded) {
  if (!fields.present("begun", search.has_value())) return;
  if (!search) search.emplace(evaluator, std::make_shared<Point>(evaluator.dim()), memory, bounded);
  search->visit(fields);
}

void Search::visit(Fields& fields) {
  fields.part("steps", steps_);
  prognosis_.visit(fields.within("prognosis"), evaluator_);
  if (anderson_) anderson_->visit(fields.within("anderson"), evaluator_);
  if (fields.present("bursting", burst_.has_value())) {
    Burst& burst = burst_ ? *burst_ : burst_.emplace(Burst());
    Fields own = fields.within("burst");
    own("step", burst.step);
    evaluator_.visit_point(own.within("last"), burst.last);
    evaluator_.visit_point(own.within("best"), burst.best);
    own("milestone", burst.milestone);
    own("idle", burst.idle);
    own.require(burst.last && burst.best && anderson_ && !anderson_->empty());
  }
  fields("record", record_);
  fields("pause", pause_);
  fields("look_ahead", look_ahead_);
  fields("steps_left", steps_left_);
  evaluator_.visit_point(fields.within("midway"), midway_);
  fields("travelled", travelled_);
  if (fields.present("failed", failure_.has_value())) {
    Status failure = failure_.value_or(Status::stalled);
    fields.choice("failure", failure, Status::non_finite);
    fields.require(failure != Status::converged);
    failure_ = failure;
  }
}

}  // namespace poise
