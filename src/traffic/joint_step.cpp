#include "traffic/joint_step.hpp"

#include "core/vectors.hpp"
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
  diagonal_.resize(trades_.size());
  inverse_.resize(trades_.size());
  for (Index k = 0; k < trades_.size(); ++k) {
    const Trades::Trade& trade = trades_[k];
    const double damping = caution_ * excess / flow + 0.3 * std::abs(trade.saving);
    diagonal_[k] = trade.slope + damping / -trade.least;
    inverse_[k] = 1 / diagonal_[k];
  }
  return excess > 0;
}

// Replaces each push on a trade by the amount that meets it, after the trades before have been
// made.
void JointStep::relax_forwards(Out pushes) {
  trades_.suppose_none();
  for (Index k = 0; k < pushes.size(); ++k) {
    pushes[k] = (pushes[k] - trades_.loss(k)) * inverse_[k];
    trades_.suppose(k, pushes[k]);
  }
  ++visits_;
}

// Conjugate gradients with the symmetric Gauss-Seidel preconditioner, in Eisenstat's form,
// in which a sweep back and a sweep forwards give the product with the Hessian too.
void JointStep::solve(double enough, Index iterations) {
  const Index count = trades_.size();
  Vector residual(count);
  Vector direction(count);
  Vector back(count);
  Vector product(count);
  newton_.assign(count, 0);
  for (Index k = 0; k < count; ++k) residual[k] = trades_[k].saving;
  relax_forwards(residual);
  double earlier_norm = infinity;
  for (Index iteration = 0; iteration < iterations; ++iteration) {
    double excess = 0;
    for (Index k = 0; k < count; ++k) {
      product[k] = diagonal_[k] * residual[k];
      excess += std::abs(product[k]) * (trades_[k].most - trades_[k].least) / 2;
    }
    if (iteration == 0) enough = std::max(enough, 0.03 * excess);
    const double norm = dot(product, residual);
    if ((iteration > 0 && excess <= enough) || !(norm > 0)) return;
    add_scaled(product, norm / earlier_norm, direction, direction);
    earlier_norm = norm;

    trades_.suppose_none();
    for (Index k = count; k-- > 0;) {
      const double loss = trades_.loss(k);
      back[k] = (direction[k] - loss) * inverse_[k];
      trades_.suppose(k, back[k]);
      product[k] = loss;
    }
    ++visits_;
    relax_forwards(product);
    add_scaled(product, 1, back, product);

    const double length = norm / dot(direction, product);
    add_scaled(newton_, length, back, newton_);
    add_scaled(residual, -length, product, residual);
  }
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
  solve(enough, std::min<Index>({4 * ++taken_, 40, brief}));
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
