#include "poise/problems/past_losses.hpp"

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// The mean of losses that do not average, evaluated one at a time through `loss`.
class MeanLoss final : public Loss {
 public:
  MeanLoss(Loss& loss, In summaries, In weights, Out scratch)
      : loss_(loss), summaries_(summaries), weights_(weights), scratch_(scratch) {}

  double value(In y) override {
    double total = 0;
    for (Index k = 0; k < weights_.size(); ++k) total += weights_[k] * past(k).value(y);
    return total / sum(weights_);
  }

  void gradient(In y, Out g) override {
    fill(g, 0);
    for (Index k = 0; k < weights_.size(); ++k) {
      past(k).gradient(y, scratch_);
      add_scaled(g, weights_[k], scratch_, g);
    }
    scale(1 / sum(weights_), g, g);
  }

  // A mean of given losses does not depend on a further decision.
  void query(In /*x*/, Index /*round*/) override {}
  [[nodiscard]] In summary() const override { return {}; }
  void restore(In /*summary*/) override {}

 private:
  Loss& past(Index k) {
    const Index size = summaries_.size() / weights_.size();
    loss_.restore(summaries_.subspan(k * size, size));
    return loss_;
  }

  Loss& loss_;
  In summaries_;
  In weights_;
  Out scratch_;
};

}  // namespace

bool PastLosses::fit(const Loss& loss) const {
  if (weight_ == 0) return summaries_.empty() && weights_.empty();
  const Index expected = loss.summary().size() * (loss.averages() ? 1 : weights_.size());
  return summaries_.size() == expected && loss.averages() == weights_.empty();
}

void PastLosses::add(const Loss& loss, double weight) {
  const In summary = loss.summary();
  if (weight_ > 0 && !fit(loss)) {
    refuse("this loss is of another kind than the earlier ones; keep to one problem");
  }
  weight_before_ = weight_;
  weight_ += weight;
  if (loss.averages()) {
    summaries_.resize(summary.size());
    sum_before_.resize(summary.size());
    std::swap(summaries_, sum_before_);
    add_scaled(sum_before_, weight, summary, summaries_);
  } else {
    summaries_.insert(summaries_.end(), summary.begin(), summary.end());
    weights_.push_back(weight);
  }
}

void PastLosses::undo() {
  weight_ = weight_before_;
  if (weights_.empty()) {
    std::swap(summaries_, sum_before_);
  } else {
    summaries_.resize(summaries_.size() - summaries_.size() / weights_.size());
    weights_.pop_back();
  }
}

PastLosses::Minimum PastLosses::minimize(Loss& loss, Minimizer& minimizer, Out y) {
  present_.assign(loss.summary().begin(), loss.summary().end());
  const auto minimize_mean = [&](Loss& mean) -> Minimum {
    try {
      const Accuracy accuracy = minimizer.minimize(mean, y);
      const double value = mean.value(y);
      loss.restore(present_);
      return {value, accuracy};
    } catch (...) {
      loss.restore(present_);
      throw;
    }
  };
  if (loss.averages()) {
    scratch_.resize(summaries_.size());
    scale(1 / weight_, summaries_, scratch_);
    loss.restore(scratch_);
    return minimize_mean(loss);
  }
  scratch_.resize(y.size());
  MeanLoss mean(loss, summaries_, weights_, scratch_);
  return minimize_mean(mean);
}

void PastLosses::visit(Fields& fields) {
  fields.growing("past_summaries", summaries_);
  fields.growing("past_weights", weights_);
  fields("past_weight", weight_);
}

}  // namespace poise
