#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "poise/core/types.hpp"

namespace poise {

/// What an object has learnt since it was built, as named arrays. The same constructor arguments
/// and this state continue a run bit for bit.
struct State {
  /// The format that this release writes.
  static constexpr int current_version = 1;

  int version = current_version;
  std::map<std::string, Vector, std::less<>> fields;
};

/// Copies an object's fields to or from a `State`, so that the object names each field once.
class Fields final {
 public:
  static Fields saving_to(State& state) { return {&state, nullptr}; }
  /// Refuses a newer format, and then any field that is missing or of another size.
  static Fields loading_from(const State& state);

  void operator()(std::string_view name, Out values);
  void operator()(std::string_view name, double& value) { (*this)(name, Out(&value, 1)); }
  void operator()(std::string_view name, Index& count);
  /// A field whose size changes as the object learns.
  void growing(std::string_view name, Vector& values);

 private:
  Fields(State* target, const State* source) : target_(target), source_(source) {}

  State* target_;
  const State* source_;
};

}  // namespace poise
