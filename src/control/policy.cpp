#include "poise/control/policy.hpp"

#include <algorithm>
#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

Index top_of(In scores) {
  return static_cast<Index>(std::max_element(scores.begin(), scores.end()) - scores.begin());
}

}  // namespace

ActionSpace ActionSpace::discrete(Index count) {
  if (count == 0) refuse("there are no actions; give at least one");
  return {.count = count};
}

ActionSpace ActionSpace::box(Vector lower, Vector upper) {
  if (lower.empty() || lower.size() != upper.size()) {
    refuse("the actions have ", lower.size(), " lower and ", upper.size(),
           " upper bounds; give one of each for every coordinate");
  }
  for (Index i = 0; i < lower.size(); ++i) {
    if (!(lower[i] <= upper[i])) refuse("the bounds of action coordinate ", i, " are out of order");
  }
  return {.lower = std::move(lower), .upper = std::move(upper)};
}

void Policy::scores(In features, Out out) const {
  fill(out, 0);
  for (Index j = 0; j < features.size(); ++j) {
    if (features[j] == 0) continue;
    for (Index a = 0; a < out.size(); ++a) out[a] += features[j] * weights[j * out.size() + a];
  }
  if (const double total = normalized ? sum(features) : 0; total != 0) scale(1 / total, out, out);
}

void Policy::probabilities(In features, Out out) const {
  scores(features, out);
  const Index top = top_of(out);
  if (kind == PolicyKind::linear) {
    fill(out, 0);
    out[top] = 1;
    return;
  }
  const double most = out[top];
  for (double& score : out) score = std::exp(score - most);
  scale(1 / sum(out), out, out);
}

In Policy::act(In features, double random, Out out) const {
  if (!actions.is_discrete()) {
    scores(features, out);
    for (Index i = 0; i < out.size(); ++i) {
      out[i] = std::clamp(out[i], actions.lower[i], actions.upper[i]);
    }
    return out;
  }
  probabilities(features, out);
  Index action = 0;
  for (; action + 1 < out.size() && random >= out[action]; ++action) random -= out[action];
  out[0] = static_cast<double>(action);
  return out.first(1);
}

}  // namespace poise
