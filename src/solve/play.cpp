#include "poise/solve/play.hpp"

namespace poise {

Play::Play(const Problem& problem, Learner& learner)
    : learner_(learner),
      exact_gradients_(problem.traits().offers.gradient),
      referee_(problem, learner),
      ledger_(problem.set()) {}

Work Play::step(double /*target*/) {
  const double weight = referee_.play_round([] {});
  ledger_.record(referee_.x(), referee_.gradient(), weight);
  return {.calls = 1};
}

std::optional<Regret> Play::regret() const {
  return exact_gradients_ ? ledger_.regret() : std::nullopt;
}

std::vector<Candidate> Play::candidates() const {
  std::vector<Candidate> points;
  if (auto average = ledger_.average()) points.push_back({PointKind::average, std::move(*average)});
  const In next = learner_.ask();
  points.push_back({PointKind::last, {next.begin(), next.end()}});
  return points;
}

void Play::visit(Fields& fields) {
  fields.part("referee", referee_);
  fields("ledger", ledger_);
  fields("learner", learner_);
}

}  // namespace poise
