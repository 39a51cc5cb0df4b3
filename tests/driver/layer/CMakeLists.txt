# Link this ahead of OpenCL, or run any program with LD_PRELOAD naming it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(copse-strict-driver SHARED ${sources})
target_include_directories(copse-strict-driver PRIVATE ${PROJECT_SOURCE_DIR}/include
  ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(copse-strict-driver PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(copse-strict-driver PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
