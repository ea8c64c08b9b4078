#pragma once

#include "poise/core/state.hpp"

namespace poise {

/// Something that learns, and can be saved and carried on bit for bit.
class Stateful {
 public:
  virtual ~Stateful() = default;

  /// Names everything that learning changes.
  virtual void visit(Fields& fields) = 0;

  [[nodiscard]] State save();

  /// Continues from what an object built with the same arguments saved. If it throws, the object
  /// is as it was.
  void load(const State& state);
};

}  // namespace poise
