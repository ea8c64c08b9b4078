#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace poise {

/// A 64-bit hash that tells data apart, and damaged data from whole. It is no defence against a
/// forger. Files hold its values, so they must never change.
class Digest final {
 public:
  Digest& add(std::uint64_t word);
  /// The bytes and how many they are.
  Digest& add_bytes(std::span<const std::byte> bytes);
  /// A vector, span or string of numbers, or of structs without padding.
  template <class Numbers>
  Digest& add_all(const Numbers& numbers) {
    return add_bytes(std::as_bytes(std::span(numbers)));
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

}  // namespace poise
