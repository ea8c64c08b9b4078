#include "poise/learners/mirror_learners.hpp"

namespace poise {
namespace {

void visit_played(Fields& fields, MirrorPoint& played) {
  fields("played_x", played.x);
  fields("played_theta", played.theta);
}

}  // namespace

double MirrorDescent::tell(In gradient) {
  step_.advance(gradient, step_.point());
  return 1;
}

double Optimistic::tell(In gradient) {
  step_.advance_and_peek(gradient, played_, spare_);
  return 1;
}

void Optimistic::visit(Fields& fields) {
  step_.visit(fields);
  visit_played(fields, played_);
}

double MirrorProx::tell(In gradient) {
  const bool probe = probing();
  if (probe) {
    step_.peek(gradient, played_);
  } else {
    step_.advance(gradient, played_);
  }
  ++rounds_;
  return probe ? 0 : 1;
}

void MirrorProx::visit(Fields& fields) {
  step_.visit(fields);
  visit_played(fields, played_);
  fields("rounds", rounds_);
}

}  // namespace poise
