#include "host/io/npy.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "bitsieve/types.hpp"

namespace bitsieve::io {
namespace {

/// An integer array's header takes about a hundred bytes.
constexpr u32 max_header_bytes = 1 << 16;

[[noreturn]] void refuse(const Source& source, std::string_view reason) {
  throw Error(fmt::format("{}: {}", source.name(), reason));
}

std::string read_exactly(Source& source, std::size_t size) {
  std::string bytes(size, '\0');
  if (source.read(bytes) < size) refuse(source, "the .npy header is cut short");
  return bytes;
}

void skip_any(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

/// The text from the value of a key of the header's Python dictionary onwards.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t at = dictionary.find(key);
  if (at == std::string_view::npos) return {};
  std::string_view rest = dictionary.substr(at + key.size());
  skip_any(rest, "'\"");
  skip_any(rest, ": ");
  return rest;
}

/// Reads a type such as '<u4'.
std::optional<BinaryType> parse_type(std::string_view text) {
  const auto has = [&](std::size_t at, std::string_view choices) {
    return at < text.size() && choices.find(text[at]) != std::string_view::npos;
  };
  if (!(has(0, "'\"") && has(1, "<>|=") && has(2, "iu") && has(3, "1248") && has(4, "'\""))) {
    return std::nullopt;
  }
  return BinaryType{static_cast<unsigned>(text[3] - '0'), text[2] == 'i', text[1] == '>'};
}

/// The product of a tuple such as (2, 3).
std::optional<u64> parse_shape(std::string_view text) {
  if (!text.starts_with('(')) return std::nullopt;
  text.remove_prefix(1);
  u64 count = 1;
  for (skip_any(text, " "); !text.starts_with(')'); skip_any(text, "L, ")) {
    u64 extent = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), extent);
    if (error != std::errc() || __builtin_mul_overflow(count, extent, &count)) return std::nullopt;
    text = {end, text.end()};
  }
  return count;
}

}  // namespace

NpyHeader read_npy_header(Source& source) {
  if (!source.starts_with(npy_magic))
    refuse(source, "not a .npy file; name its format with --from");
  const int version = static_cast<u8>(read_exactly(source, npy_magic.size() + 2)[npy_magic.size()]);
  if (version < 1 || version > 3) refuse(source, fmt::format("unknown .npy version {}", version));

  const std::string length_bytes = read_exactly(source, version == 1 ? 2 : 4);
  u32 length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  if (length > max_header_bytes) {
    refuse(source, fmt::format("the .npy header is longer than {} bytes", max_header_bytes));
  }
  const std::string dictionary = read_exactly(source, length);

  const std::string_view description = value_of(dictionary, "descr");
  const std::optional<u64> count = parse_shape(value_of(dictionary, "shape"));
  if (description.empty() || !count) refuse(source, "the .npy header is damaged");
  const std::optional<BinaryType> type = parse_type(description);
  if (!type) {
    refuse(source, fmt::format("the array's type is {}, and not an integer type",
                               quote(description.substr(0, description.find(',')))));
  }
  return {*type, *count};
}

std::string format_npy_header(const NpyHeader& header) {
  constexpr std::size_t dictionary_bytes = 118;  // the values start at byte 128
  const std::string dictionary =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({},), }}",
                  header.type.bytes == 1 ? '|' : '<', header.type.is_signed ? 'i' : 'u',
                  header.type.bytes, header.count);
  const std::string version_and_length{1, 0, dictionary_bytes, 0};
  return fmt::format("{}{}{:{}}\n", npy_magic, version_and_length, dictionary,
                     dictionary_bytes - 1);
}

}  // namespace bitsieve::io
