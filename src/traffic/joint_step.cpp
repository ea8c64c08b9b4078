#include "traffic/joint_step.hpp"

#include "core/vectors.hpp"
#include "traffic/trade_solver.hpp"
#include "traffic/valley.hpp"

namespace poise {

// A trade is given more slope the less room it has, so that few go past their bounds, as in Coleman
// and Li's method. The damping vanishes with the savings. Returns whether there are any.
bool JointStep::damp() {
  double excess = 0;
  double flow = 0;
  for (Index k = 0; k < trades_.size(); ++k) {
    excess -= trades_[k].least * std::abs(trades_[k].saving);
    flow -= trades_[k].least;
  }
  slopes_.resize(trades_.size());
  for (Index k = 0; k < trades_.size(); ++k) {
    const Trades::Trade& trade = trades_[k];
    const double damping = caution_ * excess / flow + 0.3 * std::abs(trade.saving);
    slopes_[k] = trade.slope + damping / -trade.least;
  }
  return excess > 0;
}

// Also leaves the changes in the links.
JointStep::Outlook JointStep::outlook(const BranchLoads& state, In amounts) {
  trades_.link_changes(amounts, link_changes_);
  ++visits_;
  double descent = 0;
  for (Index k = 0; k < amounts.size(); ++k) descent += amounts[k] * trades_[k].saving;
  double curvature = 0;
  for (Index link = 0; link < link_changes_.size(); ++link) {
    curvature += state.loads[link].slope * link_changes_[link] * link_changes_[link];
  }
  if (!(descent > 0 && curvature < infinity)) return {};
  const double share = std::min(descent / curvature, 1.0);
  return {share, share * (descent - share * curvature / 2)};
}

// Trades that stop short no longer cancel the others on steep links, so shorter steps are tried
// too.
JointStep::Outlook JointStep::shorten(const BranchLoads& state) {
  const auto try_length = [&](double length) {
    for (Index k = 0; k < amounts_.size(); ++k)
      amounts_[k] = trades_[k].allowed(length * newton_[k]);
    return outlook(state, amounts_);
  };
  amounts_.resize(newton_.size());
  double length = 1;
  Outlook best = try_length(length);
  while (best.share < 0.6 && length > 1e-3) {
    const Outlook shorter = try_length(length / 3);
    if (shorter.gain < best.gain) {
      best = try_length(length);
      break;
    }
    best = shorter;
    length /= 3;
  }
  caution_ = std::clamp(caution_ * 0.8 / std::max(length * best.share, 0.01), 0.01, 1e4);
  return best;
}

void JointStep::make_trades(BranchLoads& state, double share) {
  for (Index k = 0; k < amounts_.size(); ++k) {
    add_change(state.flows[trades_[k].branch], share * amounts_[k]);
    add_change(state.flows[trades_[k].pivot], -share * amounts_[k]);
  }
  for (Index link = 0; link < link_changes_.size(); ++link) {
    if (link_changes_[link] == 0) continue;
    state.loads[link].flow += share * link_changes_[link];
    state.anchor(link);
  }
}

Index JointStep::take(BranchLoads& state, double enough) {
  trades_.list(state);
  visits_ = 2;
  if (!damp()) return trades_.work();
  const Index brief = (1U << 23U) / trades_.work() + 2;  // a few hundredths of a second
  const auto iterations = std::min<Index>({4 * ++taken_, 40, brief});
  newton_.resize(trades_.size());
  visits_ += TradeSolver(trades_, slopes_, threads_).solve(enough, iterations, newton_);
  if (!all_finite(newton_)) return visits_ * trades_.work();
  Outlook best = shorten(state);
  Index work = 0;
  if (taken_ >= 3) {
    scale(best.share, amounts_, amounts_);
    work = follow_valley(trades_, newton_, amounts_);
    best = outlook(state, amounts_);
  }
  if (best.gain > 0) make_trades(state, best.share);
  return work + visits_ * trades_.work() / 2;
}

}  // namespace poise
