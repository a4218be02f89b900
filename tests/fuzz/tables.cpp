// The whole text reader gives the same rows, keys and errors with the vectorised code as without.
#include "host/io/text_reader.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace bitsieve::test {
namespace {

std::string read(const Input& input, bool keeps_lines, io::TextPath path) {
  io::TextRules rules(input, input.type.value(), path);
  rules.keeps_lines = keeps_lines;
  std::string result;
  const auto record = [&](io::KeyedLines& item) {
    for (const u64 number : item.numbers) result += std::to_string(number) + ' ';
    for (const std::string_view key : item.keys) result.append(key) += ' ';
    if (!keeps_lines) return;
    require(item.keys.size() == item.lines().size());
    const std::vector<u8> all(item.keys.size(), 1);
    result.append(item.header).append(item.gather(0, all, 1, io::KeyedLines::Keyless::kept));
  };
  try {
    io::read_keyed_lines<io::KeyedLines>(input, rules, {}, in_order(record));
  } catch (const Error& error) {
    require(!std::string_view(error.what()).starts_with("verification"));
    result += error.what();
  }
  return result;
}

}  // namespace

void fuzz(std::string_view bytes) {
  static const std::array<Table, 7> tables{{{},
                                            {"id"},
                                            {std::size_t{1}},
                                            {std::size_t{2}},
                                            {std::size_t{2}, ' ', true},
                                            {{}, ','},
                                            {{}, ' '}}};
  Input input{.type = static_cast<KeyType>(take_choice(bytes, 5)),
              .table = tables.at(take_choice(bytes, tables.size()))};
  const bool keeps_lines = take_choice(bytes, 2) == 0;
  const MemoryFile file(bytes);
  input.paths = {file.path()};
  require(read(input, keeps_lines, io::TextPath::compared) ==
          read(input, keeps_lines, io::TextPath::plain));
}

}  // namespace bitsieve::test
