#pragma once

#include <memory>
#include <vector>

#include "poise/learners/learner.hpp"

namespace poise {

/// Learns on a product with a learner for each factor. Each sees only its own part of the gradient,
/// and so finds its own step. The first one's weights are used for all.
class PerFactor final : public Learner {
 public:
  /// The learners must be distinct and learn from gradients. From now on only this may tell them.
  explicit PerFactor(std::vector<std::shared_ptr<Learner>> learners);

  [[nodiscard]] const auto& learners() const { return learners_; }

  [[nodiscard]] const SetPtr& set() const override { return set_; }
  [[nodiscard]] In ask() const override { return x_; }
  /// If a learner refuses a finite gradient, those before it have already been told.
  double tell(In gradient) override;
  void visit(Fields& fields) override;

 private:
  void gather();

  std::vector<std::shared_ptr<Learner>> learners_;
  SetPtr set_;
  Vector x_;
};

}  // namespace poise
