// Keys in the one spelling under which equal keys have equal bytes.
#pragma once

#include <array>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bitsieve/files.hpp"
#include "kernels/core/hash.hpp"

namespace bitsieve::io {

/// Holds the keys that are spelled otherwise than their lines. They last until `clear`.
class KeySpellings {
 public:
  /// So many bytes after a key can be read.
  static constexpr std::size_t readable_slack = 32;

  void clear();

  /// Trimmed, unquoted and case-folded. A domain loses a leading "@", and any address a final ".".
  std::string_view email(std::string_view text);
  std::string_view copy(std::string_view text);
  /// A copy with each doubled quote made single.
  std::string_view undoubled(std::string_view text);
  /// Nine bytes, so that -1 and 2^64 - 1 differ.
  std::string_view integer(u64 pattern, bool negative);

 private:
  char* allocate(std::size_t bytes);

  std::vector<std::vector<char>> pages_;
  std::size_t page_ = 0;
  std::size_t used_ = 0;
};

/// The integer behind such a spelling.
struct SpelledInteger {
  explicit SpelledInteger(std::string_view key) : negative(key.back() != 0) {
    std::memcpy(&pattern, key.data(), sizeof(pattern));
  }
  u64 pattern = 0;
  bool negative;
};

core::Hash hash_integer_key(std::string_view key);

/// Text that is not UTF-8 has only its ASCII letters folded.
std::string fold_case(std::string_view text);

inline bool is_domain(std::string_view email_key) {
  return email_key.find('@') == std::string_view::npos;
}

/// Calls `visit` for each domain that covers an address or a domain, itself aside.
template <class Visit>
void for_each_covering_domain(std::string_view email_key, const Visit& visit) {
  std::size_t cut = email_key.rfind('@');
  if (cut == std::string_view::npos) cut = email_key.find('.');
  for (; cut != std::string_view::npos; cut = email_key.find('.', cut + 1))
    visit(email_key.substr(cut + 1));
}

}  // namespace bitsieve::io
