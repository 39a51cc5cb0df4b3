cmake_minimum_required(VERSION 3.25)

file(STRINGS include/copse/version.hpp copse_version REGEX "^#define COPSE_VERSION_")
list(TRANSFORM copse_version REPLACE ".* " "")
list(JOIN copse_version "." copse_version)
project(copse VERSION ${copse_version} LANGUAGES CXX
  DESCRIPTION "Containers in OpenCL shared virtual memory")

option(COPSE_BUILD_SAMPLES "Build the samples and tools" ${PROJECT_IS_TOP_LEVEL})
option(COPSE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(COPSE_BUILD_BENCH "Build the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(COPSE_BUILD_MPI "Build copse::mpi, if MPI is found" ${PROJECT_IS_TOP_LEVEL})
option(COPSE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wconversion>"
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${COPSE_WERROR}>>:-Werror>")
endif()

include(cmake/embed.cmake)
add_subdirectory(src)

if(COPSE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(COPSE_BUILD_SAMPLES)
  add_subdirectory(samples)
endif()
if(COPSE_BUILD_BENCH)
  add_subdirectory(bench)
endif()
