#pragma once

#include "poise/learners/expert_rule.hpp"
#include "poise/learners/learner.hpp"

namespace poise {

/// A byte for each entry, which is 0 for false.
using Mask = std::span<const std::uint8_t>;

/// Spreads its weight over `n` experts, and is told what each of them lost.
///
/// A round in which some are asleep passes the same `awake` to `ask` and `tell`: 1 for an expert
/// that takes part and 0 for one that does not, whose loss is then ignored.
class Experts final : public Learner {
 public:
  explicit Experts(Index n, ExpertOptions options = {});

  [[nodiscard]] const ExpertOptions& options() const { return options_; }

  [[nodiscard]] const SetPtr& set() const override { return set_; }
  [[nodiscard]] In ask() const override;
  /// The view is valid until the next call of any kind.
  In ask(Mask awake);
  double tell(In losses) override { return tell(losses, {}); }
  double tell(In losses, Mask awake);
  void visit(Fields& fields) override;

 private:
  enum class Roll : std::uint8_t { nobody, everyone, some };

  ExpertOptions options_;
  std::unique_ptr<ExpertRule> rule_;
  SetPtr set_;
  // Weights are found when they are first wanted, and serve again in `tell`.
  mutable Roll last_weighed_ = Roll::nobody;
  mutable Vector weights_;
  Vector awake_weights_;
  std::vector<std::uint8_t> awake_;
  // Values to weigh by: any number for those awake, and NaN for the rest.
  Vector everyone_;
  Vector some_;
};

}  // namespace poise
