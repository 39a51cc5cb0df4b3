# Once a process has loaded this, it is what the name libcuda.so.1 finds.
add_library(copse-stand-in-cuda SHARED stand_in.cpp)
target_include_directories(copse-stand-in-cuda PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(copse-stand-in-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
