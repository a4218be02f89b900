#include "bitsieve/files.hpp"

#include "host/io/integer_text.hpp"
#include "host/io/output_file.hpp"
#include "kernels/backend.hpp"

namespace bitsieve {

std::string_view name_of(Format format) {
  switch (format) {
    case Format::npy: return "npy";
    case Format::uint32: return "u32";
    case Format::uint64: return "u64";
    case Format::int32: return "i32";
    case Format::int64: return "i64";
    case Format::roaring: return "roaring";
    case Format::roaring64: return "roaring64";
    default: return "text";
  }
}

std::string_view name_of(KeyType type) {
  switch (type) {
    case KeyType::integer: return "int";
    case KeyType::phone: return "phone";
    case KeyType::ipv4: return "ipv4";
    case KeyType::email: return "email";
    default: return "text";
  }
}

std::string to_text(const Integer& key, KeyType type) {
  const u64 pattern = pattern_of(key);
  Buffer<char> scratch;
  const std::string_view line = io::print_plainly(
      {&pattern, 1}, {}, std::holds_alternative<i64>(key), scratch, io::notation_of(type));
  return std::string(line.substr(0, line.size() - 1));
}

void write_text(const Output& output, std::string_view text) {
  io::OutputFile file(output.path);
  file.write(text);
  file.commit();
}

}  // namespace bitsieve
