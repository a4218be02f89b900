find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

bitsieve_layer(io
  SOURCES io/binary.cpp io/codec.cpp io/consumer.cpp io/csv.cpp io/file.cpp io/file_lock.cpp
          io/filter_file.cpp io/formats.cpp io/heading.cpp io/integer_reader.cpp
          io/integer_text.cpp io/integer_writer.cpp io/ipv4.cpp io/keyed_lines.cpp io/keys.cpp
          io/line_reader.cpp io/npy.cpp io/output_file.cpp io/phone.cpp io/roaring.cpp
          io/source.cpp io/table.cpp io/table_heading.cpp io/text_reader.cpp io/text_rules.cpp
          io/simd/count_bits.cpp io/simd/index_fields.cpp io/simd/parse_integers.cpp
          io/simd/print_integers.cpp io/simd/split_lines.cpp
  USES bitsieve_support fmt::fmt hwy::hwy PkgConfig::isal PkgConfig::utf8proc PkgConfig::zstd)
target_include_directories(bitsieve_io SYSTEM PUBLIC ${xxhash_INCLUDE_DIRS})

# The engine and the commands leave the CUDA backend to whoever links them, so that the tests can
# put the emulated one in its place.
bitsieve_layer(engine
  SOURCES engine/arrays.cpp engine/bloom_filter.cpp engine/dedup.cpp engine/dedup_seen.cpp
          engine/exact_set.cpp engine/files.cpp engine/filter.cpp engine/filter_jobs.cpp
          engine/filter_merge.cpp engine/filter_sizing.cpp
          engine/generate.cpp engine/hash_spool.cpp
          engine/int_generator.cpp engine/int_set.cpp engine/key_list.cpp engine/match.cpp
          engine/run.cpp engine/set_files.cpp
          engine/sort.cpp engine/url_generator.cpp engine/verify.cpp
  USES bitsieve_io bitsieve_cpu bitsieve_reference)
set_property(SOURCE engine/run.cpp PROPERTY COMPILE_DEFINITIONS BITSIEVE_VERSION="${PROJECT_VERSION}")

bitsieve_layer(cli
  SOURCES cli/bloom.cpp cli/count.cpp cli/dedup.cpp cli/devices.cpp cli/fields.cpp cli/gen.cpp
          cli/main.cpp cli/match.cpp cli/parser.cpp cli/set.cpp cli/shared_flags.cpp
          cli/sort.cpp cli/stop_signals.cpp cli/terminal.cpp cli/values.cpp
  USES bitsieve_engine CLI11::CLI11 nlohmann_json::nlohmann_json)

# bitsieve_program(NAME LAYER CUDA_BACKEND) links a layer that has a main() with a CUDA backend.
function(bitsieve_program name layer cuda_backend)
  add_executable(${name} $<TARGET_OBJECTS:${layer}>)
  target_link_libraries(${name} PRIVATE ${layer} bitsieve_engine ${cuda_backend})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

bitsieve_program(bitsieve bitsieve_cli bitsieve_cuda)
