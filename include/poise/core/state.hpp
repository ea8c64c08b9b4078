#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "poise/core/types.hpp"

namespace poise {

class Stateful;

/// The format of saved state that this release writes.
inline constexpr int state_version = 1;

/// Refuses a format that this release does not read.
void check_state_version(int version);

/// A `State` whose arrays lie elsewhere.
struct StateView {
  int version = state_version;
  std::map<std::string, In, std::less<>> fields;
};

/// What an object has learnt since it was built, as named arrays. The same constructor arguments
/// and this state continue a run bit for bit.
struct State {
  int version = state_version;
  std::map<std::string, Vector, std::less<>> fields;

  [[nodiscard]] StateView view() const;
};

/// Copies an object's fields to or from a `State`, so that the object names each field once.
class Fields final {
 public:
  /// Is shown each field. The values last only as long as the call.
  using Writer = std::function<void(const std::string& name, In values)>;

  static Fields saving_to(Writer writer) { return {std::move(writer), nullptr, ""}; }
  static Fields saving_to(State& state);
  /// Refuses a newer format, and then any field that is missing or of another size.
  static Fields loading_from(StateView state);
  static Fields loading_from(const State& state) { return loading_from(state.view()); }

  [[nodiscard]] bool loading() const { return source_ != nullptr; }

  void operator()(std::string_view name, Out values);
  void operator()(std::string_view name, double& value) { (*this)(name, Out(&value, 1)); }
  void operator()(std::string_view name, std::optional<double>& value);
  void operator()(std::string_view name, Index& count);
  void operator()(std::string_view name, bool& flag);
  /// A field whose size changes as the object learns.
  void growing(std::string_view name, Vector& values);

  /// A number below `end`, or an enumerator up to `last`. Loading refuses any other.
  void index(std::string_view name, Index& value, Index end);
  template <class Enum>
  void choice(std::string_view name, Enum& value, Enum last) {
    auto number = static_cast<Index>(value);
    index(name, number, static_cast<Index>(last) + 1);
    value = static_cast<Enum>(number);
  }

  /// A list of any length, of whole numbers in [0, end). Loading refuses any other.
  template <class Integer>
  void indices(std::string_view name, std::vector<Integer>& values, Index end) {
    Vector numbers(values.begin(), values.end());
    whole_numbers(name, numbers, end);
    if (loading()) values.assign(numbers.begin(), numbers.end());
  }

  /// Whether a part that may be absent is there: `now` when saving, and what was saved when
  /// loading.
  [[nodiscard]] bool present(std::string_view name, bool now) {
    (*this)(name, now);
    return now;
  }

  /// The fields of a part of the object. Their names start with `name`.
  [[nodiscard]] Fields within(std::string_view name) const;
  template <class Part>
  void part(std::string_view name, Part& part) {
    Fields inner = within(name);
    part.visit(inner);
  }
  /// A learner or a ledger, with the checks of its own `load`.
  void operator()(std::string_view name, Stateful& part);

  /// Refuses a state whose fields do not fit together. A file may hold anything, so check here
  /// whatever memory safety rests on.
  void require(bool consistent) const;

 private:
  Fields(Writer writer, std::shared_ptr<const StateView> source, std::string prefix)
      : writer_(std::move(writer)), source_(std::move(source)), prefix_(std::move(prefix)) {}

  [[nodiscard]] std::string key(std::string_view name) const { return prefix_ + std::string(name); }
  void whole_numbers(std::string_view name, Vector& numbers, Index end);

  Writer writer_;
  std::shared_ptr<const StateView> source_;
  std::string prefix_;
};

}  // namespace poise
