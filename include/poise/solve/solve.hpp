#pragma once

#include <functional>
#include <optional>
#include <string>

#include "poise/problems/problem.hpp"
#include "poise/solve/result.hpp"

namespace poise {

/// A solve converges once its certificate meets `tol` or `atol`. With neither given, `tol` is
/// `default_tol`.
struct StopRule {
  /// A fraction of the certificate's scale: for a game the payoffs in play, otherwise 1.
  std::optional<double> tol = {};
  /// In the certificate's own units.
  std::optional<double> atol = {};
  double max_seconds = 600;
  /// The certificate at the end may add up to two calls to this.
  Index max_calls = 1'000'000;
  /// A file that makes stopping harmless. The run is saved there when it stops, and every
  /// `checkpoint_seconds` in case it is killed. If the file exists the run goes on from it, to the
  /// bits that it would have reached unbroken. `max_seconds` then counts afresh, and calls count
  /// on.
  std::string checkpoint = {};
  double checkpoint_seconds = 60;
};

inline constexpr double default_tol = 1e-9;

/// What an observer is shown.
struct Progress {
  Index calls = 0;
  double seconds = 0;
  /// The lowest certificate or estimate so far, and what it has to reach.
  double error = infinity;
  double tolerance = 0;
};

/// Called on the solving thread about every 50 ms. Returning false interrupts the run.
using Observer = std::function<bool(const Progress&)>;

struct Options {
  StopRule stop = {};
  Observer observer = {};
};

/// Steps `method` and certifies its candidates against `problem` until one meets the tolerance or a
/// limit is reached. When to certify depends on counted work, never on the clock, so a run that
/// converges gives the same bits every time. The method keeps its state: solving again resumes.
Result solve(const Problem& problem, Method& method, const Options& options = {});

}  // namespace poise
