#pragma once

#include <cstdint>
#include <string_view>

namespace poise {

/// Why a solve stopped. Only the first means that the tolerance was met.
enum class Status : std::uint8_t {
  converged,
  time_limit,
  call_limit,
  stalled,  ///< the certificate, or the step, is down to rounding
  interrupted,
  cycling,     ///< the points keep coming back, and get no better
  diverging,   ///< the points grow without bound, and get no better
  non_finite,  ///< the operator is not finite where the method has to go
};

std::string_view name(Status status);

}  // namespace poise
