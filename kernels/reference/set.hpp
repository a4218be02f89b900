#pragma once

#include <memory>

#include "kernels/set.hpp"

namespace bitsieve::reference {

std::unique_ptr<Set> make_set(Patterns keys);
std::unique_ptr<Set> make_set(core::SetView set);

}  // namespace bitsieve::reference
