// All that the command line prints by itself.
#pragma once

#include <string_view>

#include "bitsieve/execution.hpp"

namespace bitsieve::cli {

/// To standard output. Throws if it cannot be written.
void print_result(std::string_view text);

/// To standard error, as "bitsieve: ...".
void print_message(std::string_view message);

void print_report(const Report& report);

/// Draws a bar on standard error, if that is a terminal and the work has gone on for a while.
void show_progress(const Progress& progress);
void clear_progress();

}  // namespace bitsieve::cli
