#pragma once

#include <memory>
#include <optional>

#include "poise/core/matrix.hpp"

namespace poise {

/// x' = A x + B u + noise, at a cost of x'Qx + u'Ru averaged over `horizon` steps. A matrix that is
/// left out is the identity. The noise and the first state have mean 0 and these covariances.
struct LinearQuadraticTerms {
  Matrix a;
  Matrix b;
  std::optional<Matrix> q = {};
  std::optional<Matrix> r = {};
  std::optional<Matrix> noise = {};
  std::optional<Matrix> start = {};
  Index horizon = 50;
};

inline constexpr Index most_system_states = 512;

struct SystemEntries;

/// A linear system with a quadratic cost. A gain K stands for the control u = -K x.
class LinearQuadratic final {
 public:
  explicit LinearQuadratic(const LinearQuadraticTerms& terms);

  [[nodiscard]] Index states() const;
  [[nodiscard]] Index inputs() const;
  [[nodiscard]] Index horizon() const;

  /// The gain that is optimal over an endless horizon, from the Riccati equation.
  [[nodiscard]] Matrix optimal_gain() const;
  /// The exact expected cost; infinite if it overflows.
  [[nodiscard]] double cost(const Matrix& gain) const;

  /// A `Digest` of the terms.
  [[nodiscard]] std::uint64_t fingerprint() const;
  /// For the library's own use.
  [[nodiscard]] const SystemEntries& entries() const { return *entries_; }

 private:
  std::shared_ptr<const SystemEntries> entries_;
};

}  // namespace poise
