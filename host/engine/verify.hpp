// Checking one backend against another.
#pragma once

#include <memory>

#include "kernels/backend.hpp"

namespace bitsieve::engine {

/// Does all work on `tested` and on the reference backend, and throws on any difference. No key of
/// a streamed result is passed on before it has been checked.
std::unique_ptr<Backend> make_verifying(Backend& tested);

}  // namespace bitsieve::engine
