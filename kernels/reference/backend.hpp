#pragma once

#include <memory>

#include "kernels/backend.hpp"

namespace bitsieve::reference {

/// std::sort and a loop. It shares no ordering logic with the backends that it checks.
std::unique_ptr<Backend> make_backend();

}  // namespace bitsieve::reference
