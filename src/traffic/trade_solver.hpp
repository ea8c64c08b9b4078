#pragma once

#include "traffic/trades.hpp"

namespace poise {

/// Finds the amounts at which no trade saves anything more, with no regard for their bounds.
///
/// It uses conjugate gradients, preconditioned by a sweep of Gauss and Seidel's method each way. In
/// Eisenstat's form those two sweeps give the product with the Hessian too. Many trades are swept
/// in two halves, which takes a few more iterations but can use two threads.
class TradeSolver final {
 public:
  /// `slopes` take the place of the trades' own. The trades must outlive this.
  TradeSolver(const Trades& trades, In slopes, int threads);

  /// Stops early once the trips would pay only `enough` above the cheapest branches, or little of
  /// what they did. Returns how many sweeps it made.
  Index solve(double enough, Index iterations, Out amounts);

 private:
  /// Holds all that one thread writes, as it is slow to pass memory between cores.
  struct alignas(64) Half {
    Half(const Trades& all, In all_slopes, Range range);

    void sweep_back();
    void sweep_forwards(Out pushes, const Half* other);
    void measure();

    const Trades& trades;
    Index first;
    /// For each trade.
    In slopes;
    Vector inverses, amounts, residual, direction, back, product;
    /// For each link, the rise in cost from each sweep.
    Vector rises_back, rises_forwards;
    double norm = 0;
    double excess = 0;
    double curvature = 0;
  };

  template <class Job>
  void in_each_half(const Job& job);
  [[nodiscard]] double total(double Half::* term) const;

  std::vector<Half> halves_;
  int threads_;
};

}  // namespace poise
