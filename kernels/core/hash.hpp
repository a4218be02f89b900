// The 128-bit hash of a key. Filter files depend on every bit of it: a change needs a new hash
// number in their header.
#pragma once

#include <cstddef>
#include <cstring>

#include "kernels/core/mix.hpp"

namespace bitsieve::core {

struct Hash {
  u64 low;
  u64 high;
  friend bool operator==(const Hash&, const Hash&) = default;
};

BITSIEVE_HOST_DEVICE constexpr Hash hash_of(Hash hash) {
  return hash;
}

/// Distinct integers never share a hash, and a value has the same one in every type that holds it.
BITSIEVE_HOST_DEVICE constexpr Hash hash_of(u64 key) {
  const u64 mixed = mix(key + golden_step);
  return {mixed, mixed};
}

BITSIEVE_HOST_DEVICE constexpr Hash hash_of(i64 key) {
  const Hash hash = hash_of(static_cast<u64>(key));
  return {hash.low, key < 0 ? ~hash.high : hash.high};
}

namespace hash_detail {

template <class Word>
BITSIEVE_HOST_DEVICE inline u64 load(const char* bytes) {
  Word word;
  memcpy(&word, bytes, sizeof(Word));
  return word;
}

/// The two halves of the full product, folded together.
BITSIEVE_HOST_DEVICE inline u64 fold(u64 word, u64 factor) {
#ifdef __CUDA_ARCH__
  return word * factor ^ scale(word, factor);
#else
  const auto product = static_cast<__uint128_t>(word) * factor;  // GCC would multiply twice
  return static_cast<u64>(product) ^ static_cast<u64>(product >> 64);
#endif
}

/// Three Feistel rounds. They are a permutation, so no input can wipe out what came before it.
BITSIEVE_HOST_DEVICE inline Hash absorb(Hash state, u64 first, u64 second) {
  state.low ^= first;
  state.high ^= second ^ fold(state.low, first_mix_factor);
  state.low ^= fold(state.high, second_mix_factor);
  state.high ^= fold(state.low, golden_step);
  return state;
}

}  // namespace hash_detail

inline constexpr std::size_t hash_block_bytes = 16;

BITSIEVE_HOST_DEVICE constexpr Hash start_hash(std::size_t size) {
  const u64 start = (size + 1) * golden_step;
  return {start, start * golden_step};
}

BITSIEVE_HOST_DEVICE inline Hash hash_block(Hash state, const char* block) {
  using hash_detail::load;
  return hash_detail::absorb(state, load<u64>(block), load<u64>(block + 8));
}

/// `state` has taken the blocks before `done`, and at least one byte is left unless there are none.
BITSIEVE_HOST_DEVICE inline Hash finish_hash(Hash state, const char* bytes, std::size_t size,
                                             std::size_t done) {
  using hash_detail::absorb;
  using hash_detail::load;
  // The last words may overlap those before them, which the size in the state makes unambiguous.
  const char* end = bytes + size;
  if (size > hash_block_bytes) {
    for (; size - done > hash_block_bytes; done += hash_block_bytes)
      state = hash_block(state, bytes + done);
    state = hash_block(state, end - hash_block_bytes);
  } else if (size >= 8) {
    state = absorb(state, load<u64>(bytes), load<u64>(end - 8));
  } else if (size >= 4) {
    state = absorb(state, load<u32>(bytes), load<u32>(end - 4));
  } else if (size > 0) {
    state = absorb(state, load<u8>(bytes) << 8 | load<u8>(bytes + size / 2), load<u8>(end - 1));
  }
  return {mix(state.low + state.high), state.high};
}

/// Not cryptographic: collisions can be made on purpose.
BITSIEVE_HOST_DEVICE inline Hash hash_bytes(const char* bytes, std::size_t size) {
  return finish_hash(start_hash(size), bytes, size, 0);
}

}  // namespace bitsieve::core
