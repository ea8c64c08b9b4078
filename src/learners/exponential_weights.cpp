#include <cmath>

#include "core/vectors.hpp"
#include "learners/expert_kernels.hpp"
#include "learners/expert_rules.hpp"
#include "poise/geometry/potential.hpp"

namespace poise {
namespace {

// Weights are in proportion to exp(score / temperature), where a score is an expert's total regret
// and the temperature is 1 / step. A tuning-free temperature is 0 until the scores first differ.
class ExponentialWeights final : public ExpertRule {
 public:
  ExponentialWeights(Index experts, Exponential kind, const ExpertOptions& options)
      : kind_(kind),
        step_(options.step),
        share_(options.share),
        log_experts_(std::log(std::max(2.0, static_cast<double>(experts)))),
        scores_(experts),
        theta_(experts),
        scratch_(experts) {}

  double mix(In values, Out weights) override {
    soft_max_before_ = soft_max(values, weights);
    return remix(values, weights);
  }

  double remix(In values, In weights) override {
    mixture_ = kernels<ExpertKernels>().remix(values, weights);
    return mixture_.value;
  }

  void learn(In values, const Slope& slope) override {
    const double given = step_.tuning_free() ? 0 : 1 / step_(rounds_ + 1);
    const double rate = mixture_.spread() > 0 ? slope(mixture_.value) : 0;
    const double mixed = mixture_.value;
    for (Index i = 0; i < scores_.size(); ++i) {
      const double regret = rate * (mixed - values[i]);
      scores_[i] += std::isnan(values[i]) ? 0 : regret;
    }
    ++rounds_;
    if (given > 0) {
      temperature_ = given;
    } else if (kind_ == Exponential::hedge) {
      // The step is 2 sqrt(ln n / sum of the rounds' squared ranges of loss).
      const double range = rate * (mixture_.most - mixture_.least);
      temperature_ = std::hypot(temperature_, range / (2 * std::sqrt(log_experts_)));
    } else {
      // The mixability gap: what the mixture lost beyond the mix loss.
      temperature_ += std::max(0.0, soft_max(values, scratch_) - soft_max_before_) / log_experts_;
    }
    if (kind_ == Exponential::fixed_share) share_out();
  }

  void visit(Fields& fields, const std::string& prefix) override {
    fields(prefix + "scores", scores_);
    fields(prefix + "temperature", temperature_);
    fields(prefix + "lessons", rounds_);
  }

 private:
  // temperature * ln sum exp(score / temperature) over those awake in `values`, and their weights.
  double soft_max(In values, Out weights) {
    for (Index i = 0; i < theta_.size(); ++i) {
      theta_[i] = scores_[i] - (std::isnan(values[i]) ? infinity : 0);
    }
    const double top = survey(theta_).most;
    const double step = 1 / std::max(temperature_, std::numeric_limits<double>::min());
    for (double& value : theta_) value = (value - top) * step;
    return top - temperature_ * entropy_.normalize(theta_, weights).level();
  }

  void share_out() {
    const double share = share_.value_or(1 / static_cast<double>(rounds_ + 1));
    const double floor = share / static_cast<double>(scores_.size());
    soft_max(scores_, scratch_);
    for (double& weight : scratch_) weight = (1 - share) * weight + floor;
    entropy_.to_dual(scratch_, scores_);
    scale(temperature_, scores_, scores_);
  }

  Exponential kind_;
  Step step_;
  std::optional<double> share_;
  double log_experts_;
  Entropy entropy_;

  Vector scores_;
  double temperature_ = 0;
  Index rounds_ = 0;

  Mixture mixture_;
  double soft_max_before_ = 0;
  Vector theta_;
  Vector scratch_;
};

}  // namespace

std::unique_ptr<ExpertRule> make_exponential(Index experts, Exponential kind,
                                             const ExpertOptions& options) {
  return std::make_unique<ExponentialWeights>(experts, kind, options);
}

}  // namespace poise
