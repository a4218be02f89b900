// Sets on their way from and to files.
#pragma once

#include <memory>

#include "host/io/integer_reader.hpp"
#include "host/io/output_file.hpp"
#include "kernels/backend.hpp"

namespace bitsieve::engine {

std::unique_ptr<Set> read_set(io::FormattedSource& file, io::IntegerReader& reader,
                              Backend& backend);

struct CombinedFiles {
  std::unique_ptr<Set> set;
  io::InputFacts facts;
};

CombinedFiles read_combined(SetOperation operation, const Input& input, Backend& backend,
                            const Execution& execution);

/// Whether the set has negative members, and members above int64.
io::Signs signs_of(const Set& set);

/// Commits the file too.
void write_set(const Set& set, io::OutputFile& file, Format format, io::Notation notation,
               std::optional<io::BinaryType> npy_type, const Execution& execution);

}  // namespace bitsieve::engine
