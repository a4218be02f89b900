#pragma once

#include <string_view>

#include "kernels/backend.hpp"

namespace bitsieve::engine {

/// One line of about 50 bytes for each id; distinct ids give distinct URLs. The hosts are all under
/// ".example", which is reserved and leads nowhere.
std::string_view spell_urls(std::span<const u64> ids, Buffer<char>& scratch);

}  // namespace bitsieve::engine
