bitsieve_layer(bench_arrays SOURCES arrays.cpp USES bitsieve_engine ${CMAKE_DL_LIBS})
bitsieve_program(bench_arrays bitsieve_bench_arrays bitsieve_cuda)

if(BITSIEVE_HAS_CUDA)
  bitsieve_layer(bench_gpu SOURCES gpu.cu USES bitsieve_engine bitsieve_cuda)
  # nvcc cannot evaluate fmt 9's compile-time check of format strings.
  target_compile_definitions(bitsieve_bench_gpu PRIVATE FMT_CONSTEVAL=)
  bitsieve_program(bench_gpu bitsieve_bench_gpu bitsieve_cuda)
endif()
