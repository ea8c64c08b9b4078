#pragma once

#include "poise/solve/result.hpp"

namespace poise {

/// The first line of a report on refits: how the run ended, and how far a refit moves x.
std::string headline(const Result& result);

}  // namespace poise
