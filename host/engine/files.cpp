#include "bitsieve/files.hpp"

#include "host/io/output_file.hpp"

namespace bitsieve {

void write_text(const Output& output, std::string_view text) {
  io::OutputFile file(output.path);
  file.write(text);
  file.commit();
}

}  // namespace bitsieve
