#pragma once

#include "poise/solve/method.hpp"
#include "poise/solve/referee.hpp"

namespace poise {

/// The method that lets a learner play a problem. It proposes the learner's average and its next
/// decision. The problem and the learner must outlive it.
class Play final : public Method {
 public:
  Play(const Problem& problem, Learner& learner);

  Work step(double target) override;
  [[nodiscard]] std::vector<Candidate> candidates() const override;
  [[nodiscard]] std::optional<Regret> regret() const override;
  void visit(Fields& fields) override;

 private:
  Learner& learner_;
  bool exact_gradients_;
  Referee referee_;
  Ledger ledger_;
};

}  // namespace poise
