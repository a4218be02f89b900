#pragma once

#include <memory>

#include "kernels/bloom_layer.hpp"
#include "kernels/support/buffer.hpp"
#include "kernels/text_set.hpp"

namespace bitsieve::reference {

std::unique_ptr<BloomLayer> make_bloom_layer(core::BloomShape shape, Buffer<core::Sector> sectors);
std::unique_ptr<TextSet> make_text_set();

}  // namespace bitsieve::reference
