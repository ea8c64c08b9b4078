#include "poise/solve/play.hpp"

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {

Play::Play(const Problem& problem, Learner& learner)
    : learner_(learner),
      loss_(problem.make_loss()),
      ledger_(problem.set()),
      x_(problem.set()->dim()),
      gradient_(x_.size()) {
  if (learner.set()->dim() != x_.size()) {
    refuse("the learner decides ", learner.set()->dim(), " numbers and the problem has ", x_.size(),
           "; build the learner on the problem's set");
  }
  checked_point(*problem.set(), learner.ask(), "the learner's decision");
}

Work Play::step(double /*target*/) {
  copy(learner_.ask(), x_);
  loss_->query(x_);
  loss_->gradient(x_, gradient_);
  try {
    ledger_.record(x_, gradient_, learner_.tell(gradient_));
  } catch (const InvalidArgument& error) {
    refuse("round ", ledger_.rounds() + 1, ": ", error.what());
  }
  return {.calls = 1};
}

std::vector<Candidate> Play::candidates() const {
  std::vector<Candidate> points;
  if (auto average = ledger_.average()) points.push_back({PointKind::average, std::move(*average)});
  const In next = learner_.ask();
  points.push_back({PointKind::last, {next.begin(), next.end()}});
  return points;
}

}  // namespace poise
