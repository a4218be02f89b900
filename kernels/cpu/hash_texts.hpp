#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "kernels/core/hash.hpp"

namespace bitsieve::cpu {

/// Each block of a key waits for the one before, and a long key is more than the CPU can look past.
/// So a few keys go side by side for as long as all of them last.
inline void hash_texts(std::span<const std::string_view> keys, std::span<core::Hash> hashes) {
  constexpr std::size_t together = 3;
  std::size_t first = 0;
  for (; first + together <= keys.size(); first += together) {
    const std::string_view* const own = &keys[first];
    const std::size_t shortest = std::min({own[0].size(), own[1].size(), own[2].size()});
    std::array states{core::start_hash(own[0].size()), core::start_hash(own[1].size()),
                      core::start_hash(own[2].size())};
    std::size_t done = 0;
    for (; done + core::hash_block_bytes < shortest; done += core::hash_block_bytes) {
      for (std::size_t i = 0; i < together; ++i)
        states[i] = core::hash_block(states[i], own[i].data() + done);
    }
#pragma GCC unroll 3
    for (std::size_t i = 0; i < together; ++i)
      hashes[first + i] = core::finish_hash(states[i], own[i].data(), own[i].size(), done);
  }
  for (; first < keys.size(); ++first)
    hashes[first] = core::hash_bytes(keys[first].data(), keys[first].size());
}

}  // namespace bitsieve::cpu
