#include "poise/geometry/normalize_rows.hpp"

#include "core/check.hpp"
#include "core/parallel.hpp"

namespace poise {
namespace {

// A block is long enough to hide the cost of calling a formula, and stays in the cache. False if a
// row is refused.
bool normalize_blocks(const CustomPotential& potential, In theta, Index n, Out x, Out lambdas,
                      double guess) try {
  std::vector<Range> rows;
  for (Index start = 0; start < std::min<Index>(theta.size(), 12'000); start += n) {
    rows.push_back({start, n});
  }
  for (Range block; block.start < theta.size(); block.start += block.size) {
    block.size = std::min(rows.size() * n, theta.size() - block.start);
    rows.resize(block.size / n);
    const std::vector<Shift> shifts =
        potential.to_simplices(block.of(theta), rows, block.of(x), guess);
    if (shifts.empty()) return false;
    for (Index k = 0; k < shifts.size() && !lambdas.empty(); ++k) {
      lambdas[block.start / n + k] = potential.lambda(shifts[k]);
    }
  }
  return true;
} catch (const InvalidArgument&) {
  return false;
}

// Calls `normalize(row)` for each row of `n` entries. False if one is refused.
bool in_parallel(Index rows, Index n, const auto& normalize) {
  std::atomic<bool> refused = false;
  parallel_split(rows, 2 * rows * n, 0, [&](Range some) {
    try {
      for (Index row = some.start; row < some.start + some.size; ++row) normalize(row);
    } catch (const InvalidArgument&) {
      refused = true;
    }
  });
  return !refused;
}

}  // namespace

void normalize_rows(const Potential& potential, In theta, Index n, Out x, Out lambdas,
                    std::optional<double> guess) {
  const Index rows = n == 0 ? 0 : theta.size() / n;
  if (rows * n != theta.size() || x.size() != theta.size() ||
      !(lambdas.empty() || lambdas.size() == rows)) {
    refuse("theta has ", theta.size(), " entries, x has ", x.size(), " and lambdas ",
           lambdas.size(), "; they must be for the same whole number of rows of ", n);
  }
  const auto normalize = [&](Index row) {
    const Range range{row * n, n};
    const Shift shift = guess ? potential.normalize(range.of(theta), range.of(x), *guess)
                              : potential.normalize(range.of(theta), range.of(x));
    if (!lambdas.empty()) lambdas[row] = potential.lambda(shift);
  };

  // After a refusal in a batch, the loop at the end finds the first.
  if (const auto* custom = dynamic_cast<const CustomPotential*>(&potential)) {
    if (rows > 1 && normalize_blocks(*custom, theta, n, x, lambdas, guess.value_or(NAN))) return;
  } else if (rows >= 64 && in_parallel(rows, n, normalize)) {
    return;
  }
  for (Index row = 0; row < rows; ++row) {
    try {
      normalize(row);
    } catch (const InvalidArgument& error) {
      if (rows == 1) throw;
      refuse("in row ", row, ", ", error.what());
    }
  }
}

}  // namespace poise
