#include "bitsieve/files.hpp"

#include "host/io/output_file.hpp"

namespace bitsieve {

std::string_view name_of(KeyType type) {
  switch (type) {
    case KeyType::integer: return "int";
    case KeyType::email: return "email";
    default: return "text";
  }
}

void write_text(const Output& output, std::string_view text) {
  io::OutputFile file(output.path);
  file.write(text);
  file.commit();
}

}  // namespace bitsieve
