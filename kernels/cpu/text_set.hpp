#pragma once

#include <memory>

#include "kernels/text_set.hpp"

namespace bitsieve::cpu {

std::unique_ptr<TextSet> make_text_set();

}  // namespace bitsieve::cpu
