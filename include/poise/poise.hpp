// All of poise.
#pragma once

#include "poise/core/errors.hpp"
#include "poise/core/machine.hpp"
#include "poise/games/built_in.hpp"
#include "poise/games/nfg.hpp"
#include "poise/games/solve_game.hpp"
#include "poise/geometry/ball.hpp"
#include "poise/geometry/box.hpp"
#include "poise/geometry/product.hpp"
#include "poise/geometry/simplex.hpp"
#include "poise/learners/mirror_learners.hpp"
#include "poise/problems/bifunction.hpp"
#include "poise/solve/play.hpp"
#include "poise/solve/solve.hpp"
