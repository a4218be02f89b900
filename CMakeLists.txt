cmake_minimum_required(VERSION 3.22)
project(bitsieve VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Sort, count and filter billions of keys with bitmaps, on a GPU or the CPU")

option(BITSIEVE_CUDA "Build the CUDA backend if nvcc is found" ON)
option(BITSIEVE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(BITSIEVE_BENCHMARKS "Build the benchmarks" OFF)
option(BITSIEVE_WERROR "Treat compiler warnings as errors" $ENV{BITSIEVE_WERROR})
set(BITSIEVE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()

include(cmake/cuda.cmake)
include(cmake/layers.cmake)

find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

add_subdirectory(kernels)
add_subdirectory(host)

if(BITSIEVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BITSIEVE_BENCHMARKS)
  add_subdirectory(bench)
endif()
