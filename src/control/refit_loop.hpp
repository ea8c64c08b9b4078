// A learner plays a refit, under `solve`.
#pragma once

#include "poise/control/settle.hpp"
#include "poise/core/interrupt.hpp"
#include "solve/watch.hpp"

namespace poise {

/// A loss that `query` makes by collecting data, and whose best response is the refit T(x).
class Refit : public Loss {
 public:
  /// T at the last query.
  [[nodiscard]] virtual In refitted() const = 0;

  /// Where the last query suggests playing next, in place of `Settle`'s own choice; mostly empty.
  [[nodiscard]] virtual In suggestion() const { return {}; }

  /// What the last query, at `x`, shows about it.
  [[nodiscard]] virtual Certificate grade(In x) const;

  /// Measures `x` on fresh data. `earlier` is its residual when it was last played, if it was.
  virtual Certificate certify(In x, std::optional<double> earlier);

  /// Names what queries have added up, for a checkpoint.
  virtual void visit(Fields& /*fields*/) {}

  /// Whether to stop after `calls` for a reason of its own.
  [[nodiscard]] virtual bool spent(Index /*calls*/) const { return false; }
};

/// f_x(y) = |y - T(x)|^2 / 2, for a T that the subclass computes.
class MapRefit : public Refit {
 public:
  explicit MapRefit(Index n) : image_(n) {}

  /// Writes T(x).
  virtual void apply(In x, Out image) = 0;

  void query(In x, Index /*round*/) final { apply(x, image_); }
  [[nodiscard]] In refitted() const final { return image_; }
  double value(In y) final;
  void gradient(In y, Out g) final;
  bool best_response(Out y) final;
  [[nodiscard]] In summary() const final { return image_; }
  void restore(In summary) final;
  [[nodiscard]] bool averages() const final { return true; }

 private:
  Vector image_;
};

/// The limits of one run, which also reach inside a long round.
class RefitClock final {
 public:
  /// With neither tolerance given, `tol` is `default_refit_tol`.
  RefitClock(const StopRule& stop, Observer observer);
  RefitClock(const RefitClock&) = delete;
  RefitClock& operator=(const RefitClock&) = delete;

  /// Throws `Interrupt` if the run must stop, or has been stopped. A run can be saved only between
  /// rounds, so one with a checkpoint outlasts its time limit, and Ctrl-C by a tenth of a second.
  void check();
  [[nodiscard]] Poll poll() {
    return [this] { check(); };
  }

  /// Runs `work`, and returns whether it finished without an `Interrupt`.
  template <class Job>
  bool attempt(const Job& work) {
    try {
      check();
      work();
      return true;
    } catch (const Interrupt&) {
      halted_ = halted_.value_or(Status::interrupted);
      return false;
    }
  }

  [[nodiscard]] std::optional<Status> halted() const { return halted_; }
  [[nodiscard]] double seconds() const { return watch_.seconds(); }
  [[nodiscard]] const StopRule& stop() const { return stop_; }
  [[nodiscard]] bool saves() const { return !stop_.checkpoint.empty(); }
  Progress progress;

 private:
  StopRule stop_;
  Observer observer_;
  Watch watch_;
  std::optional<Status> halted_;
  double halted_at_ = 0;
};

/// The refits without noise that may go into the verdict on stability, after a run of `calls`.
inline Index probes_after(Index calls) { return std::clamp<Index>(calls, 64, 128); }

struct RefitRules {
  /// Give the last point, and not the one with the least residual.
  bool give_last = false;
  /// Never give up for want of progress.
  bool patient = false;
  /// Stop only at a limit.
  bool all_rounds = false;
  /// T has no noise, so the round that measured a point also certifies it.
  bool exact = false;
  /// What `tol` is multiplied by.
  double scale = 1;
  /// Of the data and the options, for a checkpoint.
  std::uint64_t fingerprint = 0;
};

/// Fills in all of the result but its stability and report.
RefitResult play_refits(Refit& refit, Learner& learner, RefitClock& clock, RefitRules rules);

}  // namespace poise
