// Coordinates in which a large linear system with few inputs is cheap to follow.
#pragma once

#include <memory>
#include <optional>

#include "control/system_entries.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {

/// The covariances of the start and of the noise add up to the identity, and [B A] is upper
/// triangular (the controller Hessenberg form). A gain changes only the first rows of the closed
/// loop, so that has a narrow `band`, and its powers have multiples of it.
struct ControllerForm {
  SystemEntries system;
  /// Linear functions of the state, one in each row.
  Vector readings;
  /// If the noise is a multiple of the identity, that multiple.
  std::optional<double> even_noise = {};

  /// Whether a covariance, averaged over an episode, is good to about ten digits in every
  /// direction. The rotation mixes the rounding of a large variance into the small ones.
  [[nodiscard]] bool resolves(In covariance) const;
};

/// Null if it would save no time, or if the start and the noise hardly stir some direction.
std::unique_ptr<ControllerForm> controller_form(const SystemEntries& system, In readings,
                                                const Poll& poll);

}  // namespace poise
