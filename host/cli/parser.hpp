#pragma once

#include <memory>
#include <span>

#include "host/cli/command.hpp"

namespace bitsieve::cli {

/// Fills in the flags of the command that the arguments name, and returns it. Returns null after
/// printing the help or the version, and throws UsageError for arguments that make no sense.
Command* parse_arguments(int argc, const char* const* argv,
                         std::span<const std::unique_ptr<Command>> commands);

}  // namespace bitsieve::cli
