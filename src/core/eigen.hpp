// Eigen as the `*_kernels.cpp` files use it.
//
// The build renames Eigen's namespace for each instruction set, so these copies of its templates
// mix neither with each other nor with a caller's own Eigen.
#pragma once

#include <Eigen/Core>

#include "poise/core/types.hpp"

namespace poise::POISE_ISA {

inline Eigen::Index to_eigen(Index count) { return static_cast<Eigen::Index>(count); }

}  // namespace poise::POISE_ISA
