copse_find_package(ocl-icd-opencl-dev OpenCL)
copse_find_package(libc6-dev Threads)
copse_find_package(zlib1g-dev ZLIB)
copse_find_package(libfmt-dev fmt)
find_path(COPSE_CLHPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
copse_require(COPSE_CLHPP_INCLUDE_DIR opencl-clhpp-headers)

file(GLOB sources CONFIGURE_DEPENDS
  runtime/*.cpp memory/*.cpp launch/*.cpp types/*.cpp column/*.cpp interop/*.cpp
  algorithms/*.cpp io/*.cpp index/*.cpp index/*/*.cpp table/*.cpp warming/*.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*)

add_library(copse ${sources})
add_library(copse::copse ALIAS copse)
copse_embed(copse NAME copse::detail::library_sources
  BASE_DIR ${PROJECT_SOURCE_DIR}/kernels FILES ${kernels})
# The headers' templates call into copse::detail, which a minor release may change.
set(library_properties POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(copse PROPERTIES ${library_properties})
target_compile_features(copse PUBLIC cxx_std_20)
# The layouts in kernels/ read the same memory as words, rows and vectors.
target_compile_options(copse PRIVATE -fno-strict-aliasing)
target_include_directories(copse
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/kernels)
target_include_directories(copse SYSTEM PRIVATE ${COPSE_CLHPP_INCLUDE_DIR})
target_link_libraries(copse PUBLIC OpenCL::OpenCL
  PRIVATE Threads::Threads ZLIB::ZLIB fmt::fmt ${CMAKE_DL_LIBS})

if(COPSE_BUILD_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(NOT MPI_CXX_FOUND)
    message(STATUS "Skipping copse::mpi. For it: sudo apt install libopenmpi-dev openmpi-bin")
  endif()
endif()
if(COPSE_BUILD_MPI AND MPI_CXX_FOUND)
  add_library(copse-mpi mpi/communicator.cpp mpi/device.cpp mpi/sharded_index.cpp)
  add_library(copse::mpi ALIAS copse-mpi)
  set_target_properties(copse-mpi PROPERTIES EXPORT_NAME mpi ${library_properties})
  target_include_directories(copse-mpi
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/kernels)
  target_link_libraries(copse-mpi PUBLIC copse::copse MPI::MPI_CXX)
endif()
