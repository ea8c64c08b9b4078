#include "poise/core/digest.hpp"

#include <array>
#include <cstring>

#include "core/random.hpp"

namespace poise {

// The mix is one-to-one, so a change in any single word always shows.
Digest& Digest::add(std::uint64_t word) {
  value_ = substream(value_ ^ word, 0);
  return *this;
}

Digest& Digest::add_bytes(std::span<const std::byte> bytes) {
  add(bytes.size());
  // Four independent chains keep the multiplier busy.
  std::array<Digest, 4> lanes;
  std::array<std::uint64_t, 4> words{};
  for (; bytes.size() >= sizeof words; bytes = bytes.subspan(sizeof words)) {
    std::memcpy(words.data(), bytes.data(), sizeof words);
    for (std::size_t k = 0; k < lanes.size(); ++k) lanes[k].add(words[k]);
  }
  words = {};
  if (!bytes.empty()) std::memcpy(words.data(), bytes.data(), bytes.size());
  for (std::size_t k = 0; k < lanes.size(); ++k) add(lanes[k].add(words[k]).value());
  return *this;
}

}  // namespace poise
