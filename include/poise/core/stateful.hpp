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
  void load(const State& state) { load_view(state.view()); }
  void load_view(const StateView& state);

  /// The same for an object just built. It keeps no copy to fall back on, so if it throws, the
  /// object is of no more use.
  void restore(const StateView& state);
};

}  // namespace poise
