#include "host/io/keys.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "host/io/line_reader.hpp"

namespace bitsieve::io {
namespace {

char fold_ascii(char c) {
  return static_cast<char>(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/// Text that is not UTF-8 stays as it is.
std::string fold_unicode(std::string_view text) {
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &folded,
      static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE | UTF8PROC_STABLE));
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(folded, &std::free);
  return size < 0 ? std::string(text) : std::string(folded, folded + size);
}

}  // namespace

void KeySpellings::clear() {
  page_ = 0;
  used_ = 0;
}

std::string_view KeySpellings::email(std::string_view text) {
  text = trim(text);
  if (text.size() > 1 && text.front() == '"' && text.back() == '"')
    text = trim(text.substr(1, text.size() - 2));
  if (text.starts_with('@')) text.remove_prefix(1);
  if (text.ends_with('.')) text.remove_suffix(1);

  u8 all_bits = 0;
  u8 capitals = 0;
  for (const char c : text) {
    all_bits |= static_cast<u8>(c);
    capitals |= static_cast<u8>(c - 'A') < 26;
  }
  const bool ascii = all_bits < 0x80;
  if (ascii && capitals == 0) return text;
  const std::string folded = ascii ? std::string() : fold_unicode(text);
  if (!ascii) text = folded;
  char* key = allocate(text.size());
  return {key, std::transform(text.begin(), text.end(), key, fold_ascii)};
}

std::string_view KeySpellings::copy(std::string_view text) {
  char* const key = allocate(text.size());
  return {key, text.copy(key, text.size())};
}

std::string_view KeySpellings::undoubled(std::string_view text) {
  char* const key = allocate(text.size());
  char* end = key;
  for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) *end++ = text[i];
  return {key, end};
}

std::string_view KeySpellings::integer(u64 pattern, bool negative) {
  char* key = allocate(sizeof(pattern) + 1);
  std::memcpy(key, &pattern, sizeof(pattern));
  key[sizeof(pattern)] = static_cast<char>(negative);
  return {key, sizeof(pattern) + 1};
}

char* KeySpellings::allocate(std::size_t bytes) {
  const std::size_t page_bytes =
      pages_.empty() ? 256 : std::size_t{64} << 10;  // often one key is all
  for (; page_ < pages_.size() && pages_[page_].size() - used_ < bytes + readable_slack; ++page_)
    used_ = 0;
  if (page_ == pages_.size())
    pages_.emplace_back(std::max(bytes + readable_slack, page_bytes), '\0');
  used_ += bytes;
  return pages_[page_].data() + used_ - bytes;
}

core::Hash hash_integer_key(std::string_view key) {
  const SpelledInteger integer(key);
  return integer.negative ? core::hash_of(static_cast<i64>(integer.pattern))
                          : core::hash_of(integer.pattern);
}

std::string fold_case(std::string_view text) {
  std::string folded = fold_unicode(text);
  std::transform(folded.begin(), folded.end(), folded.begin(), fold_ascii);
  return folded;
}

}  // namespace bitsieve::io
