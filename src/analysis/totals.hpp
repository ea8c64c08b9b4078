// The running sums of a run, from which every bound is computed. Their size does not grow.
#pragma once

#include <optional>

#include "poise/problems/checked_loss.hpp"
#include "poise/solve/ledger.hpp"

namespace poise {

/// The mean of some points and their scatter about it (Welford's recurrence). Those give the
/// distances to any point, such as an equilibrium that is found only afterwards.
class Cloud final {
 public:
  explicit Cloud(Index dim) : mean_(dim) {}

  void add(In point);

  /// Bounds on sum |point - u|^2, for any u within `radius` of `near`.
  [[nodiscard]] Interval squared_distances(In near, double radius) const;

  void visit(Fields& fields);

 private:
  Vector mean_;
  double scatter_ = 0;
  double count_ = 0;
};

void visit_measured(Fields fields, Measured& measured);

/// The regrets under one weighting.
struct Account {
  explicit Account(const SetPtr& set) : ledger(set) {}

  void add(In x, In gradient, const Measured& gap, double weight);
  void visit(Fields& fields);

  Ledger ledger;
  Measured dynamic;
};

/// One round, as measured.
struct Round {
  In x;
  In gradient;
  In shown;
  In response;
  Measured gap;
  double response_error = 0;
  double bias = 0;
  std::optional<double> drift;
};

struct Totals {
  explicit Totals(const SetPtr& set);

  void add(const Round& round);
  void visit(Fields& fields);

  Index rounds = 0;
  Account plain;
  Cloud decisions;
  Cloud responses;

  Vector first_x;
  double first_gradient = 0;  // |F(x_1)|
  double first_miss = 0;      // |x_1 - T(x_1)|
  Vector last_x;
  Vector last_response;

  double largest_gradient = 0;  // the G of the bounds, which need it only at the decisions played
  double largest_shown = 0;
  double total_bias = 0;
  double largest_bias = 0;
  double response_error = 0;  // the farthest that a computed best response may be from the true one
  double blur = 0;            // what rounding the decisions can add to their gaps

  double decision_path = 0;
  double response_path = 0;
  bool drift_known = true;
  double drift = 0;  // sum a_n, and sum sqrt(a_n)
  double root_drift = 0;
};

}  // namespace poise
