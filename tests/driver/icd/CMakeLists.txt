# Two drivers that nothing registers, each in a folder of its own.
foreach(name nvidia-opencl acme)
  add_library(copse-stand-in-${name} SHARED stand_in.cpp)
  target_include_directories(copse-stand-in-${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(copse-stand-in-${name} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_compile_definitions(copse-stand-in-${name} PRIVATE COPSE_STAND_IN="${name}")
  set_target_properties(copse-stand-in-${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
endforeach()

if(COPSE_BUILD_SAMPLES)
  copse_find_package(python3 Python3 COMPONENTS Interpreter)
  add_test(NAME finding-drivers COMMAND Python3::Interpreter -B
    ${CMAKE_CURRENT_SOURCE_DIR}/test_finding_drivers.py $<TARGET_FILE:copse-devices>
    $<TARGET_SONAME_FILE:copse-stand-in-nvidia-opencl> $<TARGET_SONAME_FILE:copse-stand-in-acme>)
endif()
