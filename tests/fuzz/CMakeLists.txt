foreach(name filter_file integers npy roaring tables)
  add_executable(fuzz_${name} ${name}.cpp entry.cpp)
  target_link_libraries(fuzz_${name} PRIVATE bitsieve_io)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} EXCLUDE_FROM_ALL ON)
endforeach()
