// The portable Roaring format, of 32 and 64 bits: github.com/RoaringBitmap/RoaringFormatSpec.
#pragma once

#include "host/io/formats.hpp"
#include "host/io/output_file.hpp"
#include "kernels/set_image.hpp"

namespace bitsieve::io {

/// Checks all that the format lets one check. It has no checksum.
SetImage read_roaring(Source& source, Format format);

/// Throws for a member that the format cannot hold.
void check_roaring_holds(Format format, i64 slice, u16 low);

/// Stores a slice as runs where that is smaller.
void write_roaring(core::SetView set, Format format, OutputFile& file);

}  // namespace bitsieve::io
