#include "poise/core/state.hpp"

#include <algorithm>
#include <cmath>

#include "core/check.hpp"
#include "poise/core/stateful.hpp"

namespace poise {
namespace {

// Up to here a double holds every whole number.
constexpr Index counts_end = (Index{1} << 53U) + 1;

void check_whole(double value, Index end, std::string_view name) {
  if (!(value >= 0 && value <= 0x1p53 && static_cast<Index>(value) < end) ||
      value != std::floor(value)) {
    refuse("the saved state is damaged: its count '", name, "' is ", value);
  }
}

}  // namespace

void check_state_version(int version) {
  if (version < 1 || version > state_version) {
    refuse("the saved state has format ", version, ", and this poise reads up to format ",
           state_version, "; upgrade poise");
  }
}

StateView State::view() const { return {version, {fields.begin(), fields.end()}}; }

Fields Fields::saving_to(State& state) {
  return saving_to([&state](const std::string& name, In values) {
    state.fields[name].assign(values.begin(), values.end());
  });
}

Fields Fields::loading_from(StateView state) {
  check_state_version(state.version);
  return {nullptr, std::make_shared<const StateView>(std::move(state)), ""};
}

void Fields::operator()(std::string_view name, Out values) {
  if (!loading()) {
    writer_(key(name), values);
    return;
  }
  const auto found = source_->fields.find(key(name));
  if (found == source_->fields.end() || found->second.size() != values.size()) {
    refuse("the saved state has no field '", key(name), "' of size ", values.size(),
           "; load it into the same kind of object, on the same set");
  }
  std::copy(found->second.begin(), found->second.end(), values.begin());
}

void Fields::operator()(std::string_view name, std::optional<double>& value) {
  Vector values = value ? Vector{*value} : Vector{};
  growing(name, values);
  require(values.size() <= 1);
  value = values.empty() ? std::nullopt : std::optional(values[0]);
}

void Fields::operator()(std::string_view name, Index& count) { index(name, count, counts_end); }

void Fields::operator()(std::string_view name, bool& flag) { choice(name, flag, true); }

void Fields::growing(std::string_view name, Vector& values) {
  if (loading()) {
    const auto found = source_->fields.find(key(name));
    if (found != source_->fields.end()) values.resize(found->second.size());
  }
  (*this)(name, values);
}

void Fields::index(std::string_view name, Index& value, Index end) {
  auto number = static_cast<double>(value);
  (*this)(name, number);
  if (!loading()) return;
  check_whole(number, end, key(name));
  value = static_cast<Index>(number);
}

void Fields::whole_numbers(std::string_view name, Vector& numbers, Index end) {
  growing(name, numbers);
  if (!loading()) return;
  const std::string full_name = key(name);
  for (const double number : numbers) check_whole(number, end, full_name);
}

Fields Fields::within(std::string_view name) const { return {writer_, source_, key(name) + '.'}; }

void Fields::operator()(std::string_view name, Stateful& part) {
  if (!loading()) {
    this->part(name, part);
    return;
  }
  const std::string prefix = key(name) + '.';
  StateView own{.version = source_->version, .fields = {}};
  for (const auto& [field, values] : source_->fields) {
    if (field.starts_with(prefix)) own.fields[field.substr(prefix.size())] = values;
  }
  part.load_view(own);
}

void Fields::require(bool consistent) const {
  if (loading() && !consistent) {
    refuse("the saved state is damaged: its fields '", prefix_, "*' do not fit together");
  }
}

}  // namespace poise
