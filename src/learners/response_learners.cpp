#include "poise/learners/response_learners.hpp"

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "learners/start.hpp"

namespace poise {
namespace {

// next = share * kept + (1 - share) * next.
void mix_in(double share, In kept, Out next) {
  scale(1 - share, next, next);
  add_scaled(next, share, kept, next);
}

}  // namespace

ResponseLearner::ResponseLearner(SetPtr over, In x0)
    : set_(checked_set(std::move(over))),
      minimizer_(set_),
      start_(first_decision(*set_, x0)),
      x_(start_),
      next_(start_) {}

double ResponseLearner::tell(In /*gradient*/) {
  refuse("this learner needs the whole loss, not a gradient; with gradients, use MirrorDescent");
}

double ResponseLearner::tell_loss(Loss& loss) {
  copy(x_, next_);
  respond(loss, minimizer_, next_);
  std::swap(x_, next_);
  ++rounds_;
  return 1;
}

void ResponseLearner::visit(Fields& fields) {
  fields("x", x_);
  fields("rounds", rounds_);
}

void Greedy::respond(Loss& loss, Minimizer& minimizer, Out next) { minimizer.respond(loss, next); }

Mann::Mann(SetPtr over, In x0, double inertia)
    : ResponseLearner(std::move(over), x0), inertia_(inertia) {
  if (!(inertia >= 0 && inertia < 1)) {
    refuse("inertia is ", inertia, "; it must be at least 0 and below 1, at which nothing moves");
  }
}

Mann Mann::trapping(SetPtr over, double ratio, In x0) {
  if (ratio != 0) check_positive(ratio, "a ratio other than 0");
  return Mann(std::move(over), x0, ratio / (1 + ratio));
}

void Mann::respond(Loss& loss, Minimizer& minimizer, Out next) {
  minimizer.respond(loss, next);
  mix_in(inertia_, ask(), next);
}

void Halpern::respond(Loss& loss, Minimizer& minimizer, Out next) {
  minimizer.respond(loss, next);
  mix_in(1 / static_cast<double>(rounds() + 2), start(), next);
}

void FollowTheLeader::respond(Loss& loss, Minimizer& minimizer, Out next) {
  past_.add(loss);
  try {
    if (past_.minimize(loss, minimizer, next).accuracy.unbounded) refuse_unbounded();
  } catch (...) {
    past_.undo();
    throw;
  }
}

void FollowTheLeader::visit(Fields& fields) {
  ResponseLearner::visit(fields);
  past_.visit(fields);
}

}  // namespace poise
