bitsieve_layer(bench_arrays SOURCES arrays.cpp USES bitsieve_engine ${CMAKE_DL_LIBS})
bitsieve_program(bench_arrays bitsieve_bench_arrays bitsieve_cuda)
