#include "traffic/trade_solver.hpp"

#include "core/parallel.hpp"
#include "core/vectors.hpp"

namespace poise {

TradeSolver::Half::Half(const Trades& all, In all_slopes, Range range)
    : trades(all),
      first(range.start),
      slopes(range.of(all_slopes)),
      rises_back(all.no_rises()),
      rises_forwards(rises_back.size()) {
  for (Vector* vector : {&inverses, &amounts, &residual, &direction, &back, &product}) {
    vector->resize(range.size);
  }
  for (Index k = 0; k < range.size; ++k) {
    inverses[k] = 1 / slopes[k];
    residual[k] = trades[first + k].saving;
  }
}

// Finds the amount that meets the direction's push on each trade, after its loss to later ones.
void TradeSolver::Half::sweep_back() {
  fill(rises_back, 0);
  for (Index k = back.size(); k-- > 0;) {
    const double loss = trades.loss(first + k, rises_back);
    back[k] = (direction[k] - loss) * inverses[k];
    trades.suppose(first + k, back[k], rises_back);
    product[k] = loss;
  }
}

// The same the other way, in place. The losses to the `other` half's sweep back add to the pushes.
void TradeSolver::Half::sweep_forwards(Out pushes, const Half* other) {
  other != nullptr ? scale(-1, other->rises_back, rises_forwards) : fill(rises_forwards, 0);
  for (Index k = 0; k < pushes.size(); ++k) {
    pushes[k] = (pushes[k] - trades.loss(first + k, rises_forwards)) * inverses[k];
    trades.suppose(first + k, pushes[k], rises_forwards);
  }
}

// Leaves in `product` what each trade still saves.
void TradeSolver::Half::measure() {
  double sum = 0;
  for (Index k = 0; k < residual.size(); ++k) {
    product[k] = slopes[k] * residual[k];
    sum += std::abs(product[k]) * (trades[first + k].most - trades[first + k].least);
  }
  excess = sum / 2;
  norm = dot(product, residual);
}

TradeSolver::TradeSolver(const Trades& trades, In slopes, int threads) : threads_(threads) {
  const Index cut = trades.work() < (1U << 16U) ? 0 : trades.middle();
  if (cut > 0) halves_.emplace_back(trades, slopes, Range{0, cut});
  halves_.emplace_back(trades, slopes, Range{cut, trades.size() - cut});
}

template <class Job>
void TradeSolver::in_each_half(const Job& job) {
  parallel_for(halves_.size(), 1, threads_, [&](Range piece) {
    job(halves_[piece.start], halves_.size() > 1 ? &halves_[1 - piece.start] : nullptr);
  });
}

double TradeSolver::total(double Half::* term) const {
  double sum = 0;
  for (const Half& half : halves_) sum += half.*term;
  return sum;
}

Index TradeSolver::solve(double enough, Index iterations, Out amounts) {
  in_each_half([](Half& half, const Half* /*other*/) {
    half.sweep_forwards(half.residual, nullptr);
    half.measure();
  });
  enough = std::max(enough, 0.03 * total(&Half::excess));
  Index done = 0;
  for (double earlier_norm = infinity; done < iterations; ++done) {
    const double norm = total(&Half::norm);
    if ((done > 0 && total(&Half::excess) <= enough) || !(norm > 0)) break;
    in_each_half([&](Half& half, const Half* /*other*/) {
      add_scaled(half.product, norm / earlier_norm, half.direction, half.direction);
      half.sweep_back();
    });
    in_each_half([](Half& half, const Half* other) {
      half.sweep_forwards(half.product, other);
      add_scaled(half.product, 1, half.back, half.product);
      half.curvature = dot(half.direction, half.product);
    });
    const double length = norm / total(&Half::curvature);
    in_each_half([&](Half& half, const Half* /*other*/) {
      add_scaled(half.amounts, length, half.back, half.amounts);
      add_scaled(half.residual, -length, half.product, half.residual);
      half.measure();
    });
    earlier_norm = norm;
  }
  for (const Half& half : halves_) copy(half.amounts, amounts.subspan(half.first));
  return 2 * done + 1;
}

}  // namespace poise
