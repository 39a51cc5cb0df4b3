# A user's project. It takes Copse from COPSE_URL, from COPSE_FOLDER, or as an installed package.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(COPSE_URL)
  include(FetchContent)
  FetchContent_Declare(copse GIT_REPOSITORY ${COPSE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(copse)
elseif(COPSE_FOLDER)
  # Where FetchContent builds, so that one test can try both and compile the library once.
  add_subdirectory(${COPSE_FOLDER} _deps/copse-build)
else()
  find_package(copse 1.0 REQUIRED COMPONENTS ${COPSE_COMPONENTS})
endif()

add_executable(own_kernel own_kernel.cpp)
copse_embed(own_kernel NAME own_sources FILES own_kernel.cl)
target_link_libraries(own_kernel PRIVATE copse::copse)

if(TARGET copse::mpi)
  add_executable(over_ranks over_ranks.cpp)
  target_link_libraries(over_ranks PRIVATE copse::mpi)
endif()
