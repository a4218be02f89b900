#include "host/io/integer_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bitsieve/types.hpp"
#include "host/io/heading.hpp"
#include "host/io/line_reader.hpp"
#include "host/io/npy.hpp"
#include "host/io/read_progress.hpp"
#include "host/io/simd/parse_integers.hpp"
#include "host/io/source.hpp"
#include "kernels/support/pipeline.hpp"

namespace bitsieve::io {
namespace {

constexpr std::size_t binary_batch_keys = std::size_t{1} << 15;  // stays in L2 when widened

class Reader {
 public:
  Reader(const Input& input, TextPath path, ReadProgress progress, const KeyConsumer& consume)
      : input_(input),
        prefixes_(input.type ? Prefixes::allowed : Prefixes::ambiguous),
        path_(path),
        progress_(progress),
        consume_(consume) {}

  InputFacts read() {
    std::vector<std::optional<BinaryType>> types;
    for (const std::string& path : input_paths(input_)) {
      Source source(path);
      types.push_back(read_source(source));
      if (types.back()) types.back()->big_endian = false;
      progress_.finish(source);
    }
    const bool agree = std::equal(types.begin() + 1, types.end(), types.begin());
    facts_.type = agree && types[0] ? *types[0] : BinaryType{8, !facts_.signs.above_int64};
    return facts_;
  }

  std::optional<BinaryType> read_source(Source& source) {
    const bool npy = input_.format
                         ? input_.format == Format::npy
                         : source.name().ends_with(".npy") || source.starts_with(npy_magic);
    if (npy) {
      const NpyHeader header = read_npy_header(source);
      read_binary(source, header.type, header.count);
      return header.type;
    }
    const std::optional<BinaryType> type = raw_type(input_.format.value_or(Format::text));
    if (type) {
      read_binary(source, *type, std::nullopt);
    } else {
      read_text(source);
    }
    return type;
  }

 private:
  void read_binary(Source& source, BinaryType type, std::optional<u64> promised) {
    struct Item {
      Buffer<char> storage;
      std::string_view bytes;
      Buffer<u64> widened;
      std::span<u64> keys;
      Signs signs;
    };
    u64 bytes = 0;
    const auto load = [&](Item& item) {
      const std::span<char> room = item.storage.take(binary_batch_keys * type.bytes);
      item.bytes = {room.data(), source.read(room)};
      bytes += item.bytes.size();
      progress_.report(source);
      return !item.bytes.empty();
    };
    const auto widen = [&](Item& item) {
      item.keys = item.widened.take(item.bytes.size() / type.bytes);
      item.signs = decode(item.bytes, type, item.keys.data());
      if (consume_.in_parallel) consume_.in_parallel(item.keys);
    };
    const auto check = [&](const Item& item) {
      facts_.signs.include(item.signs);
      if (facts_.signs.conflict()) throw Error(fmt::format("{}: {}", source.name(), sign_conflict));
      if (consume_.in_order) consume_.in_order(item.keys, item.signs);
    };
    run_pipeline<Item>(load, in_parallel(widen), in_order(check));

    const u64 count = bytes / type.bytes;
    if (promised && (count != *promised || bytes % type.bytes != 0)) {
      throw Error(fmt::format("{}: {}: its header promises {} {} values, and {} bytes follow",
                              source.name(), count < *promised ? "cut short" : "too long",
                              *promised, type.name(), bytes));
    }
    if (bytes % type.bytes != 0) {
      throw Error(fmt::format("{}: cut short, or not {}: {} bytes are no whole number of values",
                              source.name(), type.name(), bytes));
    }
    facts_.keys += count;
  }

  void read_text(Source& source) {
    struct Item {
      Chunk chunk;
      u64 heading_lines = 0;
      Buffer<u64> keys;
      std::optional<ParsedText> parsed;
    };
    LineReader lines(source);
    Heading heading;
    u64 line = 1;
    const auto load = [&](Item& item) {
      if (!lines.read(item.chunk)) return false;
      item.heading_lines = item.chunk.overlong ? 0 : heading.skip(item.chunk.text);
      progress_.report(source);
      return true;
    };
    const auto convert = [&](Item& item) {
      u64* keys = item.keys.take(key_capacity(item.chunk.text.size())).data();
      item.parsed = item.chunk.overlong ? std::nullopt : parse(item.chunk.text, keys);
      if (item.parsed && consume_.in_parallel) consume_.in_parallel({keys, item.parsed->keys});
    };
    const auto check = [&](const Item& item) {
      line += item.heading_lines;
      Signs signs = facts_.signs;
      if (item.parsed) signs.include(item.parsed->signs);
      if (!item.parsed || signs.conflict()) throw Error(find_bad_line(source, line, item.chunk));
      facts_.signs = signs;
      facts_.keys += item.parsed->keys;
      line += item.parsed->lines;
      if (consume_.in_order) consume_.in_order({item.keys.data(), item.parsed->keys}, signs);
    };
    run_pipeline<Item>(load, in_parallel(convert), in_order(check));
    heading.report(source.name(), progress_.execution());
  }

  std::optional<ParsedText> parse(std::string_view text, u64* keys) const {
    const auto quick =
        path_ == TextPath::plain ? std::nullopt : parse_quickly(text, prefixes_, keys);
    if (!quick) return parse_plainly(text, prefixes_, keys);
    if (path_ == TextPath::compared) {
      std::vector<u64> expected(key_capacity(text.size()));
      if (parse_plainly(text, prefixes_, expected.data()) != quick ||
          !std::equal(keys, keys + quick->keys, expected.begin())) {
        throw Error("verification failed: the two parsers read the input differently");
      }
    }
    return quick;
  }

  /// The message about a chunk that is known to be bad. It starts at line `number`.
  [[nodiscard]] std::string find_bad_line(const Source& source, u64 number,
                                          const Chunk& chunk) const {
    if (chunk.overlong)
      return fmt::format("{}:{}: {}", source.name(), number, describe_overlong(chunk));
    Signs signs = facts_.signs;
    for (std::string_view text = chunk.text;; ++number) {
      const std::string_view line = take_line(text);
      const ParsedLine parsed = parse_line(line, prefixes_);
      signs.include(parsed.signs);
      const auto message = [&](std::string_view problem) {
        return fmt::format("{}:{}: {} {}", source.name(), number, quote(line), problem);
      };
      if (!parsed.problem.empty()) return message(parsed.problem);
      if (signs.conflict()) return message(fmt::format("cannot be used: {}", sign_conflict));
    }
  }

  const Input& input_;
  Prefixes prefixes_;
  TextPath path_;
  ReadProgress progress_;
  const KeyConsumer& consume_;
  InputFacts facts_;
};

}  // namespace

InputFacts read_integers(const Input& input, TextPath path, const Execution& execution,
                         const KeyConsumer& consume) {
  return Reader(input, path, {input_bytes(input), execution}, consume).read();
}

void read_npy(Source& source, const Execution& execution, const KeyConsumer& consume) {
  Reader({.format = Format::npy}, TextPath::quick, {source.size(), execution}, consume)
      .read_source(source);
}

std::optional<u64> estimate_keys(const Input& input) {
  constexpr unsigned typical_bytes = 8;  // of a line, or of a value in a .npy file
  const std::optional<BinaryType> type = raw_type(input.format.value_or(Format::text));
  const std::optional<u64> bytes = input_bytes(input);
  const std::vector<std::string> paths = input_paths(input);
  if (!bytes || std::find(paths.begin(), paths.end(), "-") != paths.end()) return std::nullopt;
  return *bytes / (type ? type->bytes : typical_bytes);
}

}  // namespace bitsieve::io
