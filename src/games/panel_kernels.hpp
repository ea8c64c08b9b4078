// The dense arithmetic of `SparseLdl`.
#pragma once

#include <cstdint>

#include "poise/core/types.hpp"

namespace poise {

/// Neighbouring columns of L that share a pattern. Its first `width` rows are its own columns.
struct Panel {
  static constexpr Index widest = 32;

  const std::uint32_t* rows;
  Index width;
  Index height;
  Index stride;    // the height, rounded up to a multiple of 4
  double* values;  // column k starts at k * stride; only what is below the diagonal has meaning
  double* pivots;
};

/// Room for one thread's work on a panel.
struct PanelScratch {
  std::uint32_t* places;  // of each of the matrix's rows, in the panel
  double* magnitudes;     // of the terms of each pivot
  double* products;       // four columns of the tallest panel
};

struct PanelKernels {
  /// Takes from `target` what a finished `source` adds to it. The source's rows from `from` to `to`
  /// are the target's columns.
  void (*update)(const Panel& source, Index from, Index to, const Panel& target,
                 const PanelScratch& scratch);
  /// Factors a panel that has had all its updates. Its pivots hold their signs until then.
  void (*finish)(const Panel& panel, const PanelScratch& scratch);
  /// The panel's share of solving with L D, and with L'. `room` holds one column.
  void (*forward)(const Panel& panel, double* x, double* room);
  void (*backward)(const Panel& panel, double* x);

  static const PanelKernels baseline, avx2;
};

}  // namespace poise
