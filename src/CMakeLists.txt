find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_path(COPSE_CLHPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS
  runtime/*.cpp memory/*.cpp launch/*.cpp algorithms/*.cpp io/*.cpp index/*.cpp index/*/*.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*)

add_library(copse ${sources})
add_library(copse::copse ALIAS copse)
copse_embed(copse NAME copse::detail::library_sources
  BASE_DIR ${PROJECT_SOURCE_DIR}/kernels FILES ${kernels})
set_target_properties(copse PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(copse PUBLIC cxx_std_20)
# The layouts in kernels/ read the same memory as words, rows and vectors.
target_compile_options(copse PRIVATE -fno-strict-aliasing)
target_include_directories(copse
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/kernels)
target_include_directories(copse SYSTEM PRIVATE ${COPSE_CLHPP_INCLUDE_DIR})
target_link_libraries(copse PUBLIC OpenCL::OpenCL PRIVATE Threads::Threads ZLIB::ZLIB fmt::fmt)
