// The arithmetic of every hash. Users store hashes: a change here needs a new kIrHashVersion.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace cinn_ir::detail {

/// One-to-one in each argument, so no value can erase what came before it.
constexpr std::uint64_t Mix(std::uint64_t state, std::uint64_t value) {
  const std::uint64_t product = (std::rotl(state, 23) + value) * 0x9e3779b97f4a7c15ULL;
  return product ^ (product >> 29);
}

/// A start value taken from a word, so that adding a kind of node moves no other hash.
constexpr std::uint64_t Seed(std::string_view word) {
  std::uint64_t state = 0x243f6a8885a308d3ULL;
  for (const char c : word) state = Mix(state, static_cast<unsigned char>(c));
  return Mix(state, word.size());
}

constexpr std::uint64_t MixUnordered(std::uint64_t state, std::uint64_t a, std::uint64_t b) {
  return a < b ? Mix(Mix(state, a), b) : Mix(Mix(state, b), a);
}

std::uint64_t HashBytes(std::string_view bytes);

/// The hash of the Name with this text.
inline std::uint64_t HashOfName(std::string_view text) {
  constexpr std::uint64_t kSeed = Seed("StringImm");
  return Mix(kSeed, HashBytes(text));
}

}  // namespace cinn_ir::detail
