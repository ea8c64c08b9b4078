#pragma once

#include "poise/learners/learner.hpp"
#include "poise/problems/problem.hpp"
#include "poise/solve/method.hpp"

namespace poise {

/// The method that lets a learner play a problem: each round, its decision sets its own loss. It
/// proposes the learner's average and its next decision. The problem and the learner must outlive
/// it.
class Play final : public Method {
 public:
  Play(const Problem& problem, Learner& learner);

  Work step(double target) override;
  [[nodiscard]] std::vector<Candidate> candidates() const override;
  [[nodiscard]] std::optional<Regret> regret() const override { return ledger_.regret(); }

 private:
  Learner& learner_;
  std::unique_ptr<Loss> loss_;
  Ledger ledger_;
  Vector x_;
  Vector gradient_;
};

}  // namespace poise
