#pragma once

#include "traffic/router.hpp"

namespace poise {

/// Completes a router's bushes, so that they carry its demand. It goes in waves of origins, each at
/// the costs that those before it lead one to expect.
class Loading final {
 public:
  /// The model and the router must outlive this.
  Loading(const RoadModel& model, Router& router, Index waves);

  /// Does a short stretch of the work, and returns whether it was the last.
  bool step();

  [[nodiscard]] const Vector& flows() const { return flows_; }

 private:
  [[nodiscard]] Vector expected_flows() const;

  const RoadModel& model_;
  Router& router_;
  Router::Batches wave_;
  /// The flows of all the bushes at first, which may be none.
  Vector guess_;
  /// The flows of the waves so far, before and after they were loaded.
  Vector replaced_;
  Vector flows_;
  /// Empty between waves.
  Vector costs_;
};

/// More waves give a better start, but each must price the hierarchy.
Index waves_for(const RoadModel& model, const Demand& demand);

}  // namespace poise
