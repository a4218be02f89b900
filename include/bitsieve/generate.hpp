// Reproducible sample data: the same recipe gives the same values on every machine.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "bitsieve/execution.hpp"
#include "bitsieve/files.hpp"
#include "bitsieve/types.hpp"

namespace bitsieve {

enum class Distribution {
  uniform,
  zipf,       ///< each doubling of the distance from `min` gets the same share of the values
  clustered,  ///< 1,024 evenly spaced clusters that together cover 1/64 of the range
};

enum class Arrangement { random, ascending, descending };

struct IntRecipe {
  std::uint64_t count = 0;
  std::uint64_t seed = 0;
  Integer min = std::uint64_t{0};
  Integer max = std::uint64_t{999'999'999};  ///< inclusive
  /// The exact share of values that repeat an earlier one. By default it is left to chance.
  std::optional<double> duplicates{};
  Distribution distribution = Distribution::uniform;
  Arrangement arrangement = Arrangement::random;
};

Report generate_ints(const IntRecipe& recipe, const Output& output,
                     const Execution& execution = {});

/// Fills `out` with the recipe's values from position `first` on, in two's complement.
void generate_ints(const IntRecipe& recipe, std::uint64_t first, std::span<std::uint64_t> out);

struct UrlRecipe {
  std::uint64_t count = 0;
  std::uint64_t seed = 0;
  double duplicates = 0;  ///< the exact share of URLs that repeat an earlier one
};

/// Made-up URLs of about 50 bytes, one a line.
Report generate_urls(const UrlRecipe& recipe, const Output& output,
                     const Execution& execution = {});

}  // namespace bitsieve
