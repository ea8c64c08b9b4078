#include <algorithm>
#include <array>
#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "learners/expert_kernels.hpp"
#include "learners/expert_rules.hpp"

namespace poise {
namespace {

// Weights are in proportion to max(0, R_i) / (V_i + b^2): R_i sums expert i's regrets, V_i their
// squares, and b is the largest regret of any expert in any round. Each round multiplies earlier
// regrets by `memory`. R and V are kept in units of b, so no square overflows or underflows.
class MlPoly final : public ExpertRule {
 public:
  MlPoly(Index experts, double memory) : memory_(memory), regrets_(experts), squares_(experts) {}

  double mix(In values, Out weights) override {
    mixture_ = kernels<ExpertKernels>().poly_mix(values, regrets_, squares_, weights);
    return mixture_.value;
  }

  double remix(In values, In weights) override {
    mixture_ = kernels<ExpertKernels>().remix(values, weights);
    return mixture_.value;
  }

  void learn(In values, const Slope& slope) override {
    const double rate = slope(mixture_.value);
    const double largest = std::abs(rate) * mixture_.spread();
    const double faded = memory_ * unit_;
    // With no regret to add, fading changes only the unit.
    if (largest < std::numeric_limits<double>::min()) {
      unit_ = faded;
      return;
    }
    unit_ = std::max(faded, largest);
    kernels<ExpertKernels>().poly_learn(values, mixture_.value, rate / unit_, faded / unit_,
                                        regrets_, squares_);
  }

  void visit(Fields& fields, const std::string& prefix) override {
    fields(prefix + "regrets", regrets_);
    fields(prefix + "squares", squares_);
    fields(prefix + "unit", unit_);
  }

 private:
  double memory_;
  Vector regrets_;
  Vector squares_;
  double unit_ = 0;
  Mixture mixture_;
};

// Each member learns from the loss of its own mixture, so the one that forgets nothing is exactly
// ML-Poly, and the whole loses at most the top rule's regret more than it.
class MultiMemory final : public ExpertRule {
 public:
  explicit MultiMemory(Index experts) : member_weights_(experts * memories.size()) {
    for (const double memory : memories) members_.emplace_back(experts, memory);
  }

  double mix(In values, Out weights) override {
    for (Index k = 0; k < members_.size(); ++k) mixed_[k] = members_[k].mix(values, weights_of(k));
    const double value = top_.mix(mixed_, trust_);
    scale(trust_[0], weights_of(0), weights);
    for (Index k = 1; k < trust_.size(); ++k) {
      if (trust_[k] > 0) add_scaled(weights, trust_[k], weights_of(k), weights);
    }
    return value;
  }

  double remix(In values, In /*weights*/) override {
    for (Index k = 0; k < members_.size(); ++k)
      mixed_[k] = members_[k].remix(values, weights_of(k));
    return top_.remix(mixed_, trust_);
  }

  void learn(In values, const Slope& slope) override {
    for (MlPoly& member : members_) member.learn(values, slope);
    top_.learn(mixed_, slope);
  }

  void visit(Fields& fields, const std::string& prefix) override {
    for (Index k = 0; k < members_.size(); ++k) {
      members_[k].visit(fields, concat(prefix, "memory_", k, "_"));
    }
    top_.visit(fields, prefix + "top_");
  }

 private:
  static constexpr std::array memories{1.0, 1 - 1. / 256, 1 - 1. / 64, 1 - 1. / 16};

  Out weights_of(Index member) {
    const Index experts = member_weights_.size() / memories.size();
    return Range{member * experts, experts}.of(Out(member_weights_));
  }

  std::vector<MlPoly> members_;
  MlPoly top_{memories.size(), 1};
  Vector member_weights_;
  std::array<double, memories.size()> mixed_{};
  std::array<double, memories.size()> trust_{};
};

}  // namespace

std::unique_ptr<ExpertRule> make_ml_poly(Index experts) {
  return std::make_unique<MlPoly>(experts, 1);
}

std::unique_ptr<ExpertRule> make_multi_memory(Index experts) {
  return std::make_unique<MultiMemory>(experts);
}

}  // namespace poise
