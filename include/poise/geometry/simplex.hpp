#pragma once

#include "poise/geometry/set.hpp"

namespace poise {

/// {x >= 0 : x_1 + ... + x_n = total}.
class Simplex final : public Set {
 public:
  explicit Simplex(Index n, double total = 1);

  [[nodiscard]] double total() const { return total_; }

  /// Projects in the norm with |v|^2 = sum v_i^2 / weights_i, for positive weights:
  /// nearest_i = max(0, point_i - shift * weights_i). Returns that shift. The search starts at 0,
  /// so it is quickest, and most accurate, if the caller has already taken off a good guess.
  /// `nearest` may be `point`.
  double project_weighted(In point, In weights, Out nearest) const;

  [[nodiscard]] Index dim() const override { return n_; }
  [[nodiscard]] double violation(In x) const override;
  void project(In point, Out nearest) const override;
  std::optional<double> linear_min(In g, Out y) const override;
  [[nodiscard]] double diameter() const override;
  [[nodiscard]] Vector center() const override;

 private:
  Index n_;
  double total_;
};

}  // namespace poise
