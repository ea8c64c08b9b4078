#pragma once

#include "control/row_kernels.hpp"
#include "poise/control/tabular_mdp.hpp"

namespace poise {

/// The matrix that takes a distribution of states one step on, less the policy: where its entries
/// lie, and what each state and action adds to them. States that cannot be reached send nothing.
struct StateLinks {
  explicit StateLinks(const TabularMDP& mdp);

  /// The state of each row and column.
  std::vector<Index> states;
  /// On a grid, neighbouring states come from neighbouring states, and the matrix is held in bands.
  /// Otherwise it is in slices, with the states sorted so that those need little padding.
  bool banded = false;
  SliceLayout matrix;
  Index entries = 0;
  /// For each block of `band_rows` states, the fewest steps that reach one of them.
  std::vector<Index> arrivals;
  /// Takes a policy, by state and action, to the entries.
  RowSlices weighing;
};

}  // namespace poise
