#pragma once

#include "core/buffer.hpp"
#include "games/ldl_pattern.hpp"
#include "games/panel_kernels.hpp"

namespace poise {

/// L D L' for a sparse symmetric matrix whose pivots have known signs, with no pivoting. Only the
/// diagonal changes between factorisations.
///
/// Unlike a library's, it works in short pieces, so that a solve can be interrupted. Each panel
/// gathers its updates in a fixed order, so the result does not depend on `threads`.
class SparseLdl final {
 public:
  /// The pattern must be fully analysed, and outlive this.
  SparseLdl(const LdlPattern& pattern, int threads);

  /// Computes some more panels. Returns whether all are done; the next call then starts afresh.
  /// Each pivot gets the sign of its entry of `diagonal`, also where that is 0.0 or -0.0.
  bool factor(In diagonal);

  /// Overwrites a right-hand side with the solution.
  void solve(Out x);

 private:
  using Number = LdlPattern::Number;

  /// The rows of an earlier panel that are a later one's columns.
  struct Update {
    Number source;
    Number from;
    Number to;
  };
  /// Consecutive panels that need nothing else from their own wave or a later one.
  struct Task {
    Index wave;
    Range panels;
    double work;
  };
  struct Worker {
    std::vector<Number> places;
    Vector products;
  };

  /// Returns each panel's parent: the first that it updates.
  std::vector<Number> list_updates();
  void plan_tasks(std::span<const Number> parents);
  void factor_panel(Index k, Worker& worker);

  const LdlPattern& pattern_;
  const PanelKernels& kernels_;
  Buffer<double> values_;
  Vector pivots_;
  std::vector<Panel> panels_;
  std::vector<Index> update_starts_;
  std::vector<Update> updates_;
  std::vector<Task> tasks_;
  Index next_task_ = 0;
  std::vector<Worker> workers_;
  Vector ordered_;
};

}  // namespace poise
