#include "host/io/integer_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bitsieve/types.hpp"
#include "host/io/heading.hpp"
#include "host/io/line_reader.hpp"
#include "host/io/npy.hpp"
#include "host/io/simd/parse_integers.hpp"
#include "host/io/source.hpp"
#include "kernels/support/pipeline.hpp"

namespace bitsieve::io {
namespace {

constexpr std::size_t binary_batch_keys = std::size_t{1} << 15;  // stays in L2 when widened

class Reader {
 public:
  Reader(const Input& input, TextPath path, const Execution& execution, const KeyConsumer& consume)
      : input_(input),
        prefixes_(input.type ? Prefixes::allowed : Prefixes::ambiguous),
        path_(path),
        execution_(execution),
        consume_(consume),
        total_bytes_(input_bytes(input)) {}

  InputFacts read() {
    std::vector<std::optional<BinaryType>> types;
    for (const std::string& path : input_paths(input_)) {
      Source source(path);
      types.push_back(read_source(source));
      if (types.back()) types.back()->big_endian = false;
      earlier_bytes_ += source.bytes_read();
    }
    const bool agree = std::equal(types.begin() + 1, types.end(), types.begin());
    facts_.type = agree && types[0] ? *types[0] : BinaryType{8, !facts_.signs.above_int64};
    return facts_;
  }

 private:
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

  void read_binary(Source& source, BinaryType type, std::optional<u64> promised) {
    struct Item {
      Buffer<char> storage;
      std::string_view bytes;
      Buffer<u64> keys;
      Signs signs;
    };
    u64 bytes = 0;
    const auto load = [&](Item& item) {
      const std::span<char> room = item.storage.take(binary_batch_keys * type.bytes);
      item.bytes = {room.data(), source.read(room)};
      bytes += item.bytes.size();
      report_progress(source);
      return !item.bytes.empty();
    };
    const auto widen = [&](Item& item) {
      const std::span<u64> keys = item.keys.take(item.bytes.size() / type.bytes);
      item.signs = decode(item.bytes, type, keys.data());
      consume_(keys);
    };
    const auto check = [&](const Item& item) {
      facts_.signs.include(item.signs);
      if (facts_.signs.conflict()) throw Error(fmt::format("{}: {}", source.name(), sign_conflict));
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
      report_progress(source);
      return true;
    };
    const auto convert = [&](Item& item) {
      u64* keys = item.keys.take(key_capacity(item.chunk.text.size())).data();
      item.parsed = item.chunk.overlong ? std::nullopt : parse(item.chunk.text, keys);
      if (item.parsed) consume_({keys, item.parsed->keys});
    };
    const auto check = [&](const Item& item) {
      line += item.heading_lines;
      Signs signs = facts_.signs;
      if (item.parsed) signs.include(item.parsed->signs);
      if (!item.parsed || signs.conflict()) throw Error(find_bad_line(source, line, item.chunk));
      facts_.signs = signs;
      facts_.keys += item.parsed->keys;
      line += item.parsed->lines;
    };
    run_pipeline<Item>(load, in_parallel(convert), in_order(check));

    const std::optional<std::string> skipped = heading.describe(source.name());
    if (skipped && execution_.on_notice) execution_.on_notice(*skipped);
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
    Signs signs = facts_.signs;
    for (std::string_view text = chunk.text;; ++number) {
      const std::string_view line = take_line(text);
      const ParsedLine parsed = parse_line(line, prefixes_);
      signs.include(parsed.signs);
      const auto message = [&](std::string_view problem) {
        return fmt::format("{}:{}: {} {}", source.name(), number, quote(line), problem);
      };
      if (chunk.overlong) {
        return message(fmt::format("is longer than a line may be, {} MiB", max_line_bytes >> 20));
      }
      if (!parsed.problem.empty()) return message(parsed.problem);
      if (signs.conflict()) return message(fmt::format("cannot be used: {}", sign_conflict));
    }
  }

  void report_progress(const Source& source) const {
    if (!execution_.on_progress) return;
    execution_.on_progress(
        {"reading", earlier_bytes_ + source.bytes_read(), total_bytes_, "bytes"});
  }

  const Input& input_;
  Prefixes prefixes_;
  TextPath path_;
  const Execution& execution_;
  const KeyConsumer& consume_;
  std::optional<u64> total_bytes_;
  u64 earlier_bytes_ = 0;
  InputFacts facts_;
};

}  // namespace

InputFacts read_integers(const Input& input, TextPath path, const Execution& execution,
                         const KeyConsumer& consume) {
  return Reader(input, path, execution, consume).read();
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
