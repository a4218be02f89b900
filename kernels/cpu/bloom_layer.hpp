#pragma once

#include <memory>

#include "kernels/bloom_layer.hpp"
#include "kernels/cpu/tuning.hpp"
#include "kernels/support/buffer.hpp"

namespace bitsieve::cpu {

std::unique_ptr<BloomLayer> make_bloom_layer(core::BloomShape shape, Buffer<core::Sector> sectors,
                                             const Tuning& tuning);

}  // namespace bitsieve::cpu
