#pragma once

#include "poise/games/sequence_form.hpp"

namespace poise {

/// The pure plans that are best at every node of a game of perfect information.
Vector backward_induction(const SequenceForm& game);

}  // namespace poise
