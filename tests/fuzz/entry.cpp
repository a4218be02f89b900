#include <oneapi/tbb/global_control.h>

#include "tests/fuzz/fuzz.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const tbb::global_control repeatable(tbb::global_control::max_allowed_parallelism, 1);
  try {
    bitsieve::test::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const bitsieve::Error& error) {
    // Bad bytes in a message are escaped and cut short.
    const std::string_view message = error.what();
    bitsieve::test::require(message.size() < 4000 &&
                            message.find_first_of("\n\r\x1b") == std::string_view::npos);
  }
  return 0;
}
