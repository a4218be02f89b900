#pragma once

#include <memory>

#include "kernels/cpu/tuning.hpp"
#include "kernels/set.hpp"

namespace bitsieve::cpu {

std::unique_ptr<Set> make_set(SetImage image, const Tuning& tuning);

}  // namespace bitsieve::cpu
