#include "poise/learners/regret_matching.hpp"

#include <array>
#include <cmath>

#include "core/check.hpp"
#include "core/parallel.hpp"
#include "core/vectors.hpp"
#include "geometry/simplices.hpp"
#include "learners/regret_matching_kernels.hpp"

namespace poise {
namespace {

constexpr std::array<std::pair<std::string_view, RegretRule>, 5> named_rules{{
    {"cfr", {}},
    {"cfr+", {.beta = -infinity, .gamma = 1}},
    {"dcfr", {.alpha = 1.5, .beta = 0, .gamma = 2}},
    {"pcfr+", {.beta = -infinity, .gamma = 2, .predictive = true}},
    {"pdcfr+", {.alpha = 2.3, .beta = -infinity, .gamma = 5, .predictive = true}},
}};

double kept(double round, double exponent) {
  if (std::isinf(exponent)) return exponent > 0 ? 1 : 0;
  return 1 / (1 + std::pow(round, -exponent));
}

}  // namespace

std::vector<std::string_view> regret_rule_names() {
  std::vector<std::string_view> names;
  names.reserve(named_rules.size());
  for (const auto& [name, rule] : named_rules) names.push_back(name);
  return names;
}

std::optional<RegretRule> regret_rule(std::string_view name) {
  for (const auto& [known, rule] : named_rules) {
    if (known == name) return rule;
  }
  return std::nullopt;
}

RegretMatching::RegretMatching(SetPtr over, RegretRule rule, int threads)
    : set_(std::move(over)), rule_(rule), threads_(threads) {
  if (std::isunordered(rule.alpha, rule.beta) || !(rule.gamma >= 0 && rule.gamma <= 10)) {
    refuse("alpha is ", rule.alpha, ", beta is ", rule.beta, " and gamma is ", rule.gamma,
           "; all must be numbers, and gamma from 0 to 10");
  }
  constexpr Index longest_stretch = 1U << 12U;
  for (const auto& [range, total] : simplices_of(set_)) {
    if (stretches_.empty() || stretches_.back().size != range.size ||
        stretches_.back().total != total || stretches_.back().range.size >= longest_stretch) {
      stretches_.push_back({{range.start, 0}, range.size, total});
    }
    stretches_.back().range.size += range.size;
  }
  if (stretches_.empty()) {
    refuse(
        "RegretMatching needs a Simplex or a Product of them; on a Treeplex, wrap it in "
        "CounterfactualRegret");
  }
  regrets_.resize(set_->dim());
  x_.reserve(set_->dim());
  for (const auto& [range, size, total] : stretches_) {
    x_.insert(x_.end(), range.size, total / static_cast<double>(size));
  }
}

double RegretMatching::tell(In gradient) {
  constexpr double largest_loss = 1e200;
  const Survey losses = survey(gradient);
  if (!losses.finite || gradient.size() != x_.size()) {
    check_vector(gradient, x_.size(), "the gradient");
  }
  if (std::max(losses.most, -losses.least) > largest_loss) {
    refuse("the gradient has an entry beyond ", largest_loss, "; use a larger unit of loss");
  }
  const auto t = static_cast<double>(++rounds_);
  const double keep_positive = kept(t, rule_.alpha);
  const double keep_negative = kept(t, rule_.beta);
  constexpr Index worth_threads = 1U << 16U;
  const Index grain = x_.size() < worth_threads ? stretches_.size() : 4;
  parallel_for(stretches_.size(), grain, threads_, [&](Range piece) {
    for (const auto& [range, size, total] : piece.of(std::span(stretches_))) {
      kernels<RegretMatchingKernels>().match(
          {size, total, keep_positive, keep_negative, rule_.predictive ? 1.0 : 0.0},
          range.of(gradient), range.of(Out(regrets_)), range.of(Out(x_)));
    }
  });
  return std::pow(t, rule_.gamma);
}

void RegretMatching::visit(Fields& fields) {
  fields("x", x_);
  fields("regrets", regrets_);
  fields("rounds", rounds_);
}

}  // namespace poise
