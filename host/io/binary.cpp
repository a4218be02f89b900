#include "host/io/binary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "bitsieve/types.hpp"
#include "kernels/core/range.hpp"

namespace bitsieve::io {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Calls `work` with a zero of the C++ type that matches.
template <class Work>
auto with_type(BinaryType type, const Work& work) {
  switch (type.bytes) {
    case 1: return type.is_signed ? work(std::int8_t{}) : work(u8{});
    case 2: return type.is_signed ? work(std::int16_t{}) : work(u16{});
    case 4: return type.is_signed ? work(i32{}) : work(u32{});
    default: return type.is_signed ? work(i64{}) : work(u64{});
  }
}

/// Returns the union of the keys' bits.
template <class T, bool Swap>
u64 widen(std::string_view bytes, u64* __restrict keys) {
  u64 all_bits = 0;
  for (std::size_t i = 0; i < bytes.size() / sizeof(T); ++i) {
    T value;
    std::memcpy(&value, bytes.data() + i * sizeof(T), sizeof(T));
    if constexpr (Swap) {
      value = static_cast<T>(__builtin_bswap64(static_cast<u64>(value)) >> (64 - 8 * sizeof(T)));
    }
    keys[i] = static_cast<u64>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number
    all_bits |= keys[i];
  }
  return all_bits;
}

/// Zero if `T` holds the key.
template <class T>
u64 bits_lost(u64 key, bool is_signed) {
  const u64 misread_sign = is_signed == std::is_signed_v<T> ? 0 : core::sign_bit<u64>;
  return (static_cast<u64>(static_cast<T>(key)) ^ key) | (key & misread_sign);
}

}  // namespace

std::string BinaryType::name() const {
  return fmt::format("{}int{}", is_signed ? "" : "u", 8 * bytes);
}

std::optional<BinaryType> raw_type(Format format) {
  switch (format) {
    case Format::uint32: return BinaryType{4, false};
    case Format::uint64: return BinaryType{8, false};
    case Format::int32: return BinaryType{4, true};
    case Format::int64: return BinaryType{8, true};
    default: return std::nullopt;
  }
}

u64 decode(std::string_view bytes, BinaryType type, u64* keys) {
  return with_type(type, [&]<class T>(T) {
    return type.big_endian ? widen<T, true>(bytes, keys) : widen<T, false>(bytes, keys);
  });
}

void encode(std::span<const u64> keys, bool is_signed, BinaryType type, char* __restrict bytes) {
  with_type(type, [=]<class T>(T) {
    u64 lost = 0;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const auto value = static_cast<T>(keys[i]);
      lost |= bits_lost<T>(keys[i], is_signed);
      std::memcpy(bytes + i * sizeof(T), &value, sizeof(T));
    }
    if (lost == 0) return;
    const u64 key = *std::find_if(keys.begin(), keys.end(),
                                  [&](u64 other) { return bits_lost<T>(other, is_signed) != 0; });
    throw Error(fmt::format("the value {} does not fit in the output's type, {}",
                            is_signed ? fmt::to_string(static_cast<i64>(key)) : fmt::to_string(key),
                            type.name()));
  });
}

}  // namespace bitsieve::io
