#include "poise/geometry/normalize_rows.hpp"

#include "core/check.hpp"
#include "core/parallel.hpp"

namespace poise {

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

  // After a refusal on any thread, the loop below finds the first.
  if (rows >= 64 && dynamic_cast<const CustomPotential*>(&potential) == nullptr) {
    std::atomic<bool> refused = false;
    parallel_split(rows, 2 * theta.size(), 0, [&](Range some) {
      try {
        for (Index row = some.start; row < some.start + some.size; ++row) normalize(row);
      } catch (const InvalidArgument&) {
        refused = true;
      }
    });
    if (!refused) return;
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
