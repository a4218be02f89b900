// Checking one backend against another.
#pragma once

#include <functional>
#include <memory>

#include "kernels/backend.hpp"

namespace bitsieve::engine {

/// Does all work on `tested` and on the reference backend, and throws on any difference. No key of
/// a streamed result is passed on before it has been checked.
std::unique_ptr<Backend> make_verifying(std::unique_ptr<Backend> tested);

/// Throws unless `expect` writes the same answers.
void verify_answers(std::span<const u8> answers, const std::function<void(std::span<u8>)>& expect);

}  // namespace bitsieve::engine
