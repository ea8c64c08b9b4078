#include "poise/core/state.hpp"

#include <algorithm>

#include "core/check.hpp"

namespace poise {

Fields Fields::loading_from(const State& state) {
  if (state.version < 1 || state.version > State::current_version) {
    refuse("the saved state has format ", state.version, ", and this poise reads up to format ",
           State::current_version, "; upgrade poise");
  }
  return {nullptr, &state};
}

void Fields::operator()(std::string_view name, Out values) {
  if (target_ != nullptr) {
    target_->fields[std::string(name)].assign(values.begin(), values.end());
    return;
  }
  const auto found = source_->fields.find(name);
  if (found == source_->fields.end() || found->second.size() != values.size()) {
    refuse("the saved state has no field '", name, "' of size ", values.size(),
           "; load it into the same kind of object, on the same set");
  }
  std::copy(found->second.begin(), found->second.end(), values.begin());
}

void Fields::operator()(std::string_view name, Index& count) {
  auto value = static_cast<double>(count);
  (*this)(name, value);
  if (!(value >= 0 && value <= 0x1p53)) {
    refuse("the saved state is damaged: its count '", name, "' is ", value);
  }
  count = static_cast<Index>(value);
}

void Fields::growing(std::string_view name, Vector& values) {
  if (source_ != nullptr) {
    const auto found = source_->fields.find(name);
    if (found != source_->fields.end()) values.resize(found->second.size());
  }
  (*this)(name, values);
}

}  // namespace poise
